import { entryDriver } from '../aws/driver.js';
import { describeConformance } from '../conformance/suite.js';

describeConformance({
  ...entryDriver('sns', {
    create: async (moto, name) => ({ 'debezium.sink.sns.topic.arn': await moto.createTopic(name) }),
    trace: 'abc',
  }),
  oversizeBytes: 256 << 10,
});
