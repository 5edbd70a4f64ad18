import { GetQueueAttributesCommand, SendMessageBatchCommand, SQSClient } from '@aws-sdk/client-sqs';
import { FatalError, type Logger, type Message, type SinkContext } from '../../src/index.js';
import { clientConfig, proveCredentials } from '../aws/client.js';
import { type BatchReply, type Entry, EntrySink, isFifo, isMissing } from '../aws/entry-sink.js';
import type { Draft } from '../aws/entry.js';
import { keyText, textHeaders } from '../common/message-text.js';
import { PREFIX, type SqsOptions } from './options.js';

export class SqsSink extends EntrySink {
  protected readonly action = 'sqs:SendMessage';
  private readonly client: SQSClient;
  private readonly log: Logger;

  constructor(
    private readonly options: SqsOptions,
    { formats, log }: SinkContext,
  ) {
    super(options, formats);
    this.log = log;
    this.client = new SQSClient({ ...clientConfig(options), useQueueUrlAsEndpoint: false });
  }

  async open(): Promise<void> {
    const { queueUrl: QueueUrl } = this.options;
    try {
      const read = new GetQueueAttributesCommand({ QueueUrl, AttributeNames: ['QueueArn'] });
      await proveCredentials(this.client.send(read));
    } catch (error) {
      if (!isMissing(error)) throw error;
      throw new FatalError(
        `The queue ${QueueUrl} does not exist.`,
        `Create it, or correct ${PREFIX}queue.url and ${PREFIX}region.`,
      );
    }
    if (!isFifo(QueueUrl)) {
      this.log.warn("A standard SQS queue may reorder a row's changes; a FIFO queue does not.");
    }
  }

  async close(): Promise<void> {
    this.client.destroy();
  }

  protected targetOf(): string {
    return this.options.queueUrl;
  }

  protected draft(message: Message, target: string): Draft {
    const headers = new Map(textHeaders(message.headers, this.formats.header));
    if (!isFifo(target)) return { headers, group: undefined };
    if (!this.options.hasGroupPerKey) return { headers, group: this.options.group };
    return { headers, group: `${message.topic}:${keyText(message, this.formats.key) ?? ''}` };
  }

  protected put(entries: readonly Entry[], abortSignal: AbortSignal): Promise<BatchReply> {
    const Entries = entries.map((entry, index) => ({
      Id: String(index),
      MessageBody: entry.body,
      MessageAttributes: entry.attributes,
      MessageGroupId: entry.group,
      MessageDeduplicationId: entry.deduplicationId,
    }));
    const command = new SendMessageBatchCommand({ QueueUrl: this.options.queueUrl, Entries });
    return this.client.send(command, { abortSignal });
  }
}
