import { SNS } from '@aws-sdk/client-sns';
import { startMoto } from '../../tools/servers/moto.js';
import { awsServer, clientConfig, fifoName } from '../aws.js';
import { chunks, sendAll, type SinkBench } from '../sink.js';

export default {
  client: '@aws-sdk/client-sns',
  records: 5000,
  async start() {
    const moto = await startMoto('sns');
    return awsServer('sns', moto, fifoName, async (name) => ({
      'topic.arn': await moto.createTopic(name, { isRead: false }),
    }));
  },
  async connect(properties, _topic, messages) {
    const client = new SNS(clientConfig('sns', properties));
    const TopicArn = String(properties['debezium.sink.sns.topic.arn']);
    const entries = messages.map(({ key, value }, index) => ({
      Id: String(index),
      Message: String(value),
      MessageGroupId: String(key),
      MessageDeduplicationId: String(index),
    }));
    const requests = chunks(entries, 10);
    return () =>
      sendAll(requests, 16, (PublishBatchRequestEntries) =>
        client.publishBatch({ TopicArn, PublishBatchRequestEntries }),
      );
  },
} satisfies SinkBench;
