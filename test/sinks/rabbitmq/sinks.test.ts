// Both of RabbitMQ's sinks, on one broker, which is slow to start.
import { afterAll, beforeAll } from 'vitest';
import { startBroker } from './broker.js';
import { describeQueueSink } from './queue-sink.js';
import { describeStreamSink } from './stream-sink.js';

let broker;
beforeAll(async () => {
  broker = await startBroker();
});
afterAll(() => broker?.stop());

describeStreamSink(() => broker);
describeQueueSink(() => broker);
