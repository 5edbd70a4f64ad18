import { defineSink } from '../../src/index.js';
import { rabbitMqOptions } from './options.js';
import { RabbitMqSink } from './rabbitmq-sink.js';

export default defineSink({
  options: rabbitMqOptions,
  create: (options, context) => new RabbitMqSink(options, context),
});
