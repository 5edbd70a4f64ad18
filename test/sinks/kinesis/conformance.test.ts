import { startKinesis } from '../../../tools/servers/kinesis.js';
import { awsDriver } from '../aws/driver.js';
import { describeConformance } from '../conformance/suite.js';

describeConformance({
  ...awsDriver('kinesis', {
    start: startKinesis,
    nameOf: (topic) => topic,
    create: (kinesis, stream) => kinesis.createStream(stream),
    read: (kinesis, stream) => kinesis.records(stream),
    throttled: 'ProvisionedThroughputExceededException',
  }),
  encodes: { key: '{"id":1}', nullKey: 'default', tombstone: '', headers: undefined },
  oversizeBytes: 1 << 20,
});
