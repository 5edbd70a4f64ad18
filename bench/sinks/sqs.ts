import { SQS } from '@aws-sdk/client-sqs';
import { startMoto } from '../../tools/servers/moto.js';
import { awsServer, clientConfig, fifoName } from '../aws.js';
import { chunks, sendAll, type SinkBench } from '../sink.js';

export default {
  client: '@aws-sdk/client-sqs',
  records: 2000,
  async start() {
    const moto = await startMoto('sqs');
    return awsServer('sqs', moto, fifoName, async (name) => ({
      'queue.url': await moto.createQueue(name),
      'fifo.message.group.per.key': true,
    }));
  },
  async connect(properties, _topic, messages) {
    const client = new SQS(clientConfig('sqs', properties));
    const QueueUrl = String(properties['debezium.sink.sqs.queue.url']);
    const entries = messages.map(({ key, value }, index) => ({
      Id: String(index),
      MessageBody: String(value),
      MessageGroupId: String(key),
      MessageDeduplicationId: String(index),
    }));
    const requests = chunks(entries, 10);
    return () => sendAll(requests, 16, (Entries) => client.sendMessageBatch({ QueueUrl, Entries }));
  },
} satisfies SinkBench;
