import { Kinesis } from '@aws-sdk/client-kinesis';
import { startKinesis } from '../../tools/servers/kinesis.js';
import { awsServer, clientConfig } from '../aws.js';
import { chunks, sendAll, type SinkBench } from '../sink.js';

export default {
  client: '@aws-sdk/client-kinesis',
  records: 120_000,
  async start() {
    const kinesis = await startKinesis();
    return awsServer('kinesis', kinesis, String, (stream) => kinesis.createStream(stream));
  },
  async connect(properties, StreamName, messages) {
    const client = new Kinesis(clientConfig('kinesis', properties));
    const records = messages.map(({ key, value }) => ({ PartitionKey: String(key), Data: value }));
    const requests = chunks(records, 500);
    return () => sendAll(requests, 8, (Records) => client.putRecords({ StreamName, Records }));
  },
} satisfies SinkBench;
