import { entryDriver } from '../aws/driver.js';
import { describeConformance } from '../conformance/suite.js';

describeConformance({
  ...entryDriver('sqs', {
    create: async (moto, name) => ({ 'debezium.sink.sqs.queue.url': await moto.createQueue(name) }),
    trace: '"abc"',
  }),
  oversizeBytes: 1 << 20,
});
