import {
  GetTopicAttributesCommand,
  ListTopicsCommand,
  PublishBatchCommand,
  SNSClient,
} from '@aws-sdk/client-sns';
import { FatalError, messageOf } from '../../src/index.js';
import type { Logger, Message, SendFailure, SinkContext } from '../../src/index.js';
import { clientConfig, codeOf, proveCredentials } from '../aws/client.js';
import { type BatchReply, type Entry, EntrySink, isFifo, isMissing } from '../aws/entry-sink.js';
import type { Draft, TextHeaders } from '../aws/entry.js';
import { missingDestination, RENAME_TOPIC } from '../common/missing-destination.js';
import { PREFIX, type SnsOptions, TOPIC_ARN } from './options.js';
import { plainText } from './plain-text.js';

export class SnsSink extends EntrySink {
  /** As in Debezium, headers, keys and plain strings bypass the converters. */
  readonly wants = { records: true, bytes: true } as const;
  protected readonly action = 'sns:Publish';
  private readonly client: SNSClient;
  private readonly log: Logger;
  private hasWarned = false;

  constructor(
    private readonly options: SnsOptions,
    { formats, log }: SinkContext,
  ) {
    super(options, formats);
    this.log = log;
    this.client = new SNSClient(clientConfig(options));
  }

  async open(): Promise<void> {
    const { arn, arnPrefix, region } = this.options;
    if (arnPrefix || !arn) return proveCredentials(this.client.send(new ListTopicsCommand({})));
    try {
      await proveCredentials(this.client.send(new GetTopicAttributesCommand({ TopicArn: arn })));
    } catch (error) {
      if (!isMissing(error) && !isBadArn(error)) throw error;
      throw new FatalError(
        `The topic ${arn} does not exist in ${region}.`,
        `Create it, or correct ${PREFIX}topic.arn and ${PREFIX}region.`,
      );
    }
  }

  override async send(
    messages: readonly Message[],
    signal: AbortSignal,
  ): Promise<readonly SendFailure[]> {
    const arn = this.targetOf(messages[0]!.topic);
    if (!TOPIC_ARN.test(arn)) {
      const rule = 'whose name has only letters, digits, - and _ before any .fifo';
      const remedy = `set ${PREFIX}topic.arn in place of a prefix, or ${RENAME_TOPIC}`;
      return missingDestination(messages, `${arn} is not the ARN of a topic, ${rule}; ${remedy}`);
    }
    if (!this.hasWarned && !isFifo(arn)) {
      this.hasWarned = true;
      this.log.warn("A standard SNS topic may reorder a row's changes; a FIFO topic does not.");
    }
    return super.send(messages, signal);
  }

  async close(): Promise<void> {
    this.client.destroy();
  }

  protected targetOf(topic: string): string {
    const { arn, arnPrefix } = this.options;
    if (topic.startsWith('arn:')) return topic;
    return arnPrefix ? arnPrefix + topic : (arn ?? topic);
  }

  protected draft(message: Message, target: string): Draft {
    const { alwaysGroups, groupHeader, defaultGroup } = this.options;
    const { keySchema, key, value } = message.record!;
    const text = typeof value === 'string' ? value : undefined;
    const headers = plainHeaders(message);
    if (!alwaysGroups && !isFifo(target)) return { text, headers, group: undefined };
    const entity = headers.get(groupHeader);
    if (entity) return { text, headers, group: entity, isEntityGroup: true };
    const group = keySchema && key !== null ? plainText(keySchema, key) : defaultGroup;
    return { text, headers, group };
  }

  protected async put(entries: readonly Entry[], abortSignal: AbortSignal): Promise<BatchReply> {
    const TopicArn = entries[0]!.target;
    const PublishBatchRequestEntries = entries.map((entry, index) => ({
      Id: String(index),
      Message: entry.body,
      MessageAttributes: entry.attributes,
      MessageGroupId: entry.group,
      MessageDeduplicationId: entry.deduplicationId,
    }));
    try {
      const command = new PublishBatchCommand({ TopicArn, PublishBatchRequestEntries });
      return await this.client.send(command, { abortSignal });
    } catch (error) {
      if (!isBadArn(error)) throw error;
      throw new FatalError(
        `SNS in ${this.options.region} does not take the ARN ${TopicArn}.`,
        `Check that ${PREFIX}region is the topic's.`,
      );
    }
  }
}

/** It has the code of an invalid message, and must not make a dead letter. */
function isBadArn(error: unknown): boolean {
  return codeOf(error).startsWith('InvalidParameter') && messageOf(error).includes('TopicArn');
}

/** The engine's own headers follow the record's, and exist only as bytes. */
function plainHeaders({ record, headers }: Message): TextHeaders {
  const plain = new Map<string, string>();
  for (const [index, { name, value: bytes }] of headers.entries()) {
    const own = record!.headers[index];
    if (!own) plain.set(name, String(bytes));
    else if (own.value !== null) plain.set(name, plainText(own.schema, own.value));
  }
  return plain;
}
