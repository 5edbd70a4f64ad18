import type { SinkPlugin } from '../src/index.js';

/** Each is loaded only when chosen, so that one sink's client costs the others nothing. */
export const sinkLoaders: Readonly<Record<string, () => Promise<{ default: SinkPlugin }>>> = {
  http: () => import('./http/index.js'),
  jdbc: () => import('./jdbc/index.js'),
  kafka: () => import('./kafka/index.js'),
  kinesis: () => import('./kinesis/index.js'),
  'nats-jetstream': () => import('./nats-jetstream/index.js'),
  pubsub: () => import('./pubsub/index.js'),
  pulsar: () => import('./pulsar/index.js'),
  rabbitmq: () => import('./rabbitmq/index.js'),
  rabbitmqstream: () => import('./rabbitmqstream/index.js'),
  redis: () => import('./redis/index.js'),
  sns: () => import('./sns/index.js'),
  sqs: () => import('./sqs/index.js'),
  stdout: () => import('./stdout/index.js'),
};
