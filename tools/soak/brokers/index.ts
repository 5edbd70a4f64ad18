export const BROKERS = {
  kafka: () => import('./kafka.js'),
  rabbitmqstream: () => import('./rabbitmqstream.js'),
  pubsub: () => import('./pubsub.js'),
  kinesis: () => import('./kinesis.js'),
  pulsar: () => import('./pulsar.js'),
};

export type SinkName = keyof typeof BROKERS;
