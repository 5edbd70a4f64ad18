import path from 'node:path';
import { SNS } from '@aws-sdk/client-sns';
import { SQS } from '@aws-sdk/client-sqs';
import { condaPackages } from '../install/conda.js';
import { Child } from '../support/child.js';
import { freePort, LOOPBACK } from '../support/ports.js';
import { adminConfig, startFront } from './aws/front.js';
import { sns, sqs } from './aws/protocols.js';

interface Received {
  value: string;
  headers: Record<string, string | undefined>;
  group: string | undefined;
  deduplicationId: string | undefined;
}

/** moto recounts a FIFO queue for each message that it adds, and nothing here reads the counts. */
const LAUNCHER = `
from moto.server import main
from moto.sqs.models import Queue
for count in ('', '_delayed', '_not_visible'):
    setattr(Queue, 'approximate_number_of_messages' + count, 0)
main()`;

export const installMoto = (): Promise<string> =>
  condaPackages('moto-5.1.22', ['moto=5.1.22', 'python=3.12']);

/** SQS and SNS. A name that ends in `.fifo` makes a FIFO queue or topic. */
export async function startMoto(service: 'sqs' | 'sns') {
  const [prefix, port] = await Promise.all([installMoto(), freePort()]);
  const python = path.join(prefix, 'bin/python');
  const child = new Child([python, '-c', LAUNCHER, '--host', LOOPBACK, '--port', String(port)]);
  await child.until('its port', () => child.stderr.includes('Running on'));
  const front = await startFront({ sqs, sns }[service], port);
  const [queues, topics] = [new SQS(adminConfig(port)), new SNS(adminConfig(port))];
  const inboxes = new Map<string, { QueueUrl: string; received: Received[] }>();
  const fifo = (name: string, flag: string) => (name.endsWith('.fifo') ? { [flag]: 'true' } : {});

  async function createQueue(QueueName: string, settings: Record<string, string> = {}) {
    const Attributes = { ...fifo(QueueName, 'FifoQueue'), ...settings };
    const QueueUrl = (await queues.createQueue({ QueueName, Attributes })).QueueUrl!;
    inboxes.set(QueueName, { QueueUrl, received: [] });
    return QueueUrl;
  }

  return {
    ...front,
    createQueue,
    /** Returns its ARN. Unless `isRead` is false, a queue of the same name gets its messages. */
    async createTopic(Name: string, { isRead = true } = {}) {
      const { TopicArn } = await topics.createTopic({ Name, Attributes: fifo(Name, 'FifoTopic') });
      if (!isRead) return TopicArn!;
      await createQueue(Name);
      const Endpoint = TopicArn!.replace(':sns:', ':sqs:');
      const Attributes = { RawMessageDelivery: 'true' };
      await topics.subscribe({ TopicArn, Protocol: 'sqs', Endpoint, Attributes });
      return TopicArn!;
    },
    /** All that the queue has ever given, in that order. */
    async messages(name: string): Promise<Received[]> {
      const { QueueUrl, received } = inboxes.get(name)!;
      for (;;) {
        const { Messages = [] } = await queues.receiveMessage({
          QueueUrl,
          MaxNumberOfMessages: 10,
          MessageAttributeNames: ['All'],
          MessageSystemAttributeNames: ['All'],
        });
        if (Messages.length === 0) return [...received];
        for (const { Body, Attributes, MessageAttributes = {} } of Messages) {
          const headers = Object.entries(MessageAttributes).map(([k, v]) => [k, v.StringValue]);
          received.push({
            value: Body!,
            headers: Object.fromEntries(headers) as Received['headers'],
            group: Attributes?.MessageGroupId,
            deduplicationId: Attributes?.MessageDeduplicationId,
          });
        }
        const Entries = Messages.map(({ ReceiptHandle }, at) => ({ Id: `${at}`, ReceiptHandle }));
        await queues.deleteMessageBatch({ QueueUrl, Entries });
      }
    },
    async stop() {
      queues.destroy();
      topics.destroy();
      await Promise.all([front.close(), child.kill('SIGKILL')]);
    },
  };
}
