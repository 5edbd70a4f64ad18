import { hash } from 'node:crypto';
import {
  DescribeStreamSummaryCommand,
  KinesisClient,
  PutRecordsCommand,
  type PutRecordsResultEntry,
  type StreamDescriptionSummary,
} from '@aws-sdk/client-kinesis';
import { FatalError } from '../../src/index.js';
import type { Message, SendFailure, Sink, SinkContext, SinkLimits } from '../../src/index.js';
import { clientConfig, codeOf, deliveryTimeoutOf, denied, isDenial } from '../aws/client.js';
import { passingFault, proveCredentials } from '../aws/client.js';
import { Failures } from '../common/failures.js';
import { keyLane } from '../common/key-lanes.js';
import { keyText } from '../common/message-text.js';
import { missingDestination, RENAME_TOPIC } from '../common/missing-destination.js';
import { InvalidRequest, type Part, sendParts } from '../common/parts.js';
import type { KinesisOptions } from './options.js';

const MEBIBYTE = 1 << 20;
const LARGEST_RECORD_BYTES = 10 * MEBIBYTE;
/** The service's older limit, which emulators keep. A larger record goes alone. */
const BATCH_BYTES = 5 * MEBIBYTE;
const KEY_CHARACTERS = 256;
const STREAM_NAME = /^[\w.-]{1,128}$/;
const MISSING = 'ResourceNotFoundException';
const INVALID = /^(Validation|InvalidArgument)Exception$/;
const ACTION = 'kinesis:PutRecords';

export class KinesisSink implements Sink {
  readonly limits: SinkLimits;
  private readonly client: KinesisClient;
  /** The largest record of each stream that is fit to write to; undefined if that is not known. */
  private readonly streams = new Map<string, Promise<number | undefined>>();

  constructor(
    private readonly options: KinesisOptions,
    private readonly context: SinkContext,
  ) {
    const { batchSize, concurrency } = options;
    this.client = new KinesisClient(clientConfig(options));
    this.limits = {
      deliveryTimeoutMs: deliveryTimeoutOf(options),
      batchMessages: batchSize,
      batchBytes: BATCH_BYTES,
      messageBytes: LARGEST_RECORD_BYTES,
      sizeOf: (message) => this.sizeOf(message),
      laneOf: (message) => `${message.topic} ${keyLane(message, concurrency)}`,
      concurrency,
      // PutRecords stores a request's records in any order, and may refuse any of them.
      distinctKeys: true,
    };
  }

  async open(): Promise<void> {
    try {
      await proveCredentials(this.describe('tailrace-check'));
    } catch (error) {
      if (codeOf(error) !== MISSING) throw error;
    }
  }

  async send(messages: readonly Message[], signal: AbortSignal): Promise<readonly SendFailure[]> {
    if (!STREAM_NAME.test(messages[0]!.topic)) {
      const rule = 'has up to 128 letters, digits, dots, - and _';
      return missingDestination(messages, `a stream's name ${rule}; ${RENAME_TOPIC}`);
    }
    return sendParts([messages], (part) => this.put(part, signal));
  }

  async close(): Promise<void> {
    this.client.destroy();
  }

  private async put(part: Part, abortSignal: AbortSignal): Promise<SendFailure[]> {
    const StreamName = part[0]!.topic;
    const isAnyOver = (limit: number) => part.some((message) => this.sizeOf(message) > limit);
    try {
      const limit = await this.recordLimitOf(StreamName);
      if (limit !== undefined && isAnyOver(limit)) throw tooLarge(`${limit} bytes`);
      const Records = part.map((message) => ({
        PartitionKey: this.partitionKeyOf(message),
        Data: message.value ?? Buffer.alloc(0),
      }));
      const command = new PutRecordsCommand({ StreamName, Records });
      return failuresOf(part, (await this.client.send(command, { abortSignal })).Records ?? []);
    } catch (error) {
      const code = codeOf(error);
      if (code === MISSING) {
        // It may come back with other settings.
        this.streams.delete(StreamName);
        const where = `${StreamName} does not exist in ${this.options.region}, or is not active`;
        return missingDestination(part, `the stream ${where}`);
      }
      if (isDenial(code)) throw denied(ACTION, StreamName, code);
      if (INVALID.test(code) && isAnyOver(MEBIBYTE)) throw tooLarge(`by default ${MEBIBYTE} bytes`);
      throw passingFault(error);
    }
  }

  private recordLimitOf(stream: string): Promise<number | undefined> {
    let limit = this.streams.get(stream);
    if (!limit) {
      this.streams.set(stream, (limit = this.inspect(stream)));
      limit.catch(() => this.streams.delete(stream));
    }
    return limit;
  }

  private async inspect(stream: string): Promise<number | undefined> {
    let summary: StreamDescriptionSummary | undefined;
    try {
      summary = await this.describe(stream);
    } catch (error) {
      if (!isDenial(codeOf(error))) throw error;
      this.context.log.warn(
        `Cannot check that the stream ${stream} honours partition keys; grant kinesis:DescribeStreamSummary.`,
      );
    }
    if (summary?.RecordDistributionStrategy === 'AUTO') {
      throw new FatalError(
        `The stream ${stream} ignores partition keys, so it would reorder a row's changes.`,
        'Set its RecordDistributionStrategy to USER_PARTITION_KEY.',
      );
    }
    return summary?.MaxRecordSizeInKiB && summary.MaxRecordSizeInKiB * 1024;
  }

  private async describe(StreamName: string): Promise<StreamDescriptionSummary | undefined> {
    const reply = await this.client.send(new DescribeStreamSummaryCommand({ StreamName }));
    return reply.StreamDescriptionSummary;
  }

  private partitionKeyOf(message: Message): string {
    const key = keyText(message, this.context.formats.key);
    if (!key) return this.options.nullKey;
    return key.length <= KEY_CHARACTERS ? key : hash('sha256', key);
  }

  private sizeOf(message: Message): number {
    const { keySize, valueSize } = message;
    const isKeyAsItIs =
      keySize > 0 && keySize <= KEY_CHARACTERS && this.context.formats.key.content !== 'binary';
    const keyBytes = isKeyAsItIs ? keySize : Buffer.byteLength(this.partitionKeyOf(message));
    return keyBytes + Math.max(valueSize, 0);
  }
}

function tooLarge(limit: string): InvalidRequest {
  return new InvalidRequest(
    `it is over the stream's MaxRecordSizeInKiB (${limit}), which can be raised to 10 MiB`,
  );
}

function failuresOf(part: Part, results: readonly PutRecordsResultEntry[]): SendFailure[] {
  const failures = new Failures();
  for (const [index, message] of part.entries()) {
    const result = results[index];
    if (result?.SequenceNumber && !result.ErrorCode) continue;
    const code = result?.ErrorCode ?? 'no answer';
    if (isDenial(code)) throw denied(ACTION, message.topic, code);
    failures.add('retry', message, `the stream ${message.topic} refused part of a batch (${code})`);
  }
  return failures.list();
}
