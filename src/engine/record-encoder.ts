import { ByteWriter } from '../bytes/byte-writer.js';
import type { Converter, Encoder, RecordPart } from '../converters/converter.js';
import type { Converters } from '../converters/index.js';
import { messageOf } from '../errors.js';
import type { ChangeRecord } from '../record/change-record.js';
import type { Schema, Value } from '../record/schema.js';
import { readableJsonWriter } from './describe.js';
import { detach } from './detach.js';
import { LabelledMessage, Message, NULL_SIZE, UnconvertedMessage } from './message.js';
import type { MessageHeader } from './message.js';
import type { Sink } from './sink.js';

const NO_HEADERS: readonly MessageHeader[] = [];
/** What a header costs beside its value's bytes. */
const HEADER_OVERHEAD = 128;

/** Where messages keep their bytes. */
interface MessageMemory {
  readonly arena: ByteWriter;
  /** What they hold outside the arena. */
  otherBytes: number;
}

/** Most schemas have one topic. */
interface SchemaEncoders {
  readonly topic: string;
  readonly encoder: Encoder;
  others: Map<string, Encoder> | undefined;
}

/** One converter's encoders, which live as long as their schemas do. */
class EncoderCache {
  private readonly bySchema = new WeakMap<Schema, SchemaEncoders>();
  // Records come in runs of one table.
  private lastSchema: Schema | undefined = undefined;
  private last: SchemaEncoders | undefined = undefined;

  constructor(private readonly converter: Converter) {}

  /** Undefined until `prepare` has run for this topic and schema. */
  get(topic: string, schema: Schema | null): Encoder | undefined {
    if (schema === null) return encodeNothing;
    if (schema !== this.lastSchema || !this.last) {
      this.lastSchema = schema;
      this.last = this.bySchema.get(schema);
    }
    const { last } = this;
    return last?.topic === topic ? last.encoder : last?.others?.get(topic);
  }

  async prepare(record: ChangeRecord, schema: Schema | null): Promise<void> {
    const { topic } = record;
    if (schema === null || this.get(topic, schema)) return;
    const encoder = await this.converter.encoderFor(topic, schema, record);
    const known = this.bySchema.get(schema);
    if (known) (known.others ??= new Map()).set(topic, encoder);
    else this.bySchema.set(schema, { topic, encoder, others: undefined });
  }
}

const encodeNothing: Encoder = () => false;

/** Turns records into the messages that some sinks want, awaiting only at a new schema. */
export class RecordEncoder {
  private readonly keys: EncoderCache;
  private readonly values: EncoderCache;
  private readonly headers: EncoderCache;
  private readonly headerBytes = new ByteWriter();
  /** Most headers repeat those of the record before, and comparing is cheaper than copying. */
  private lastHeaders = NO_HEADERS;
  private readonly labels = readableJsonWriter();
  private readonly wantsBytes: boolean;
  private readonly wantsIds: boolean;
  private readonly wantsRecords: boolean;
  private readonly hasBinaryKeys: boolean;
  private readonly isPlain: boolean;

  constructor(converters: Converters, sinks: readonly Sink[]) {
    this.keys = new EncoderCache(converters.key);
    this.values = new EncoderCache(converters.value);
    this.headers = new EncoderCache(converters.header);
    this.wantsBytes = sinks.some(
      ({ wants, limits }) => !wants?.records || wants.bytes || limits.distinctKeys,
    );
    this.wantsIds = sinks.some(({ wants }) => wants?.ids);
    this.wantsRecords = sinks.some(({ wants }) => wants?.records);
    this.hasBinaryKeys = converters.key.format.content === 'binary';
    this.isPlain = !this.wantsIds && !this.wantsRecords;
  }

  /** Returns undefined, with nothing written, if the record needs `prepare` first. */
  encode(record: ChangeRecord, memory: MessageMemory): Message | undefined {
    return this.isPlain ? this.convert(record, memory) : this.encodeWithExtras(record, memory);
  }

  async prepare(record: ChangeRecord): Promise<void> {
    if (!this.wantsBytes) return;
    await this.keys.prepare(record, record.keySchema);
    await this.values.prepare(record, record.valueSchema);
    for (const { schema } of record.headers) await this.headers.prepare(record, schema);
  }

  private convert(record: ChangeRecord, memory: MessageMemory): Message | undefined {
    const encodeKey = this.keys.get(record.topic, record.keySchema);
    const encodeValue = this.values.get(record.topic, record.valueSchema);
    const headers = record.headers.length === 0 ? NO_HEADERS : this.encodeHeaders(record, memory);
    if (!encodeKey || !encodeValue || !headers) return undefined;
    const { arena } = memory;
    const start = arena.length;
    const keySize = append('key', encodeKey, record.key, arena, record);
    const valueSize = append('value', encodeValue, record.value, arena, record);
    if (!this.hasBinaryKeys) return new Message(record, arena, start, keySize, valueSize, headers);

    const message = new LabelledMessage(record, arena, start, keySize, valueSize, headers);
    this.labels.out = arena;
    if (record.keySchema) this.labels.value(record.keySchema, record.key);
    else this.labels.null();
    message.labelEnd = arena.length;
    return message;
  }

  private encodeWithExtras(record: ChangeRecord, memory: MessageMemory): Message | undefined {
    const message = this.wantsBytes
      ? this.convert(record, memory)
      : new UnconvertedMessage(record, memory.arena, 0, NULL_SIZE, NULL_SIZE, NO_HEADERS);
    if (!message) return undefined;
    if (this.wantsRecords) {
      const { record: copy, size } = detach(record);
      message.record = copy;
      memory.otherBytes += size;
      if (message instanceof UnconvertedMessage) message.recordSize = size;
    }
    if (this.wantsIds) {
      message.id = (message.record ?? record).id.toString();
      memory.otherBytes += message.id.length;
    }
    return message;
  }

  private encodeHeaders(record: ChangeRecord, memory: MessageMemory): MessageHeader[] | undefined {
    const encoded: MessageHeader[] = [];
    for (const { name, schema, value } of record.headers) {
      const encode = this.headers.get(record.topic, schema);
      if (!encode) return undefined;
      this.headerBytes.clear();
      const size = append('header', encode, value, this.headerBytes, record);
      const last = this.lastHeaders[encoded.length];
      if (last?.name === name && holds(last.value, this.headerBytes.buffer, size)) {
        encoded.push(last);
      } else {
        encoded.push({ name, value: size === NULL_SIZE ? null : this.headerBytes.copy() });
      }
      memory.otherBytes += size + HEADER_OVERHEAD;
    }
    return (this.lastHeaders = encoded);
  }
}

function holds(value: Buffer | null, bytes: Buffer, size: number): boolean {
  if (value?.length !== size) return false;
  for (let at = 0; at < size; at++) if (value[at] !== bytes[at]) return false;
  return true;
}

function append(
  part: RecordPart,
  encode: Encoder,
  value: Value,
  out: ByteWriter,
  record: ChangeRecord,
): number {
  const start = out.length;
  try {
    return encode(value, out, record) ? out.length - start : NULL_SIZE;
  } catch (cause) {
    throw new Error(`the converter in debezium.format.${part} failed: ${messageOf(cause)}`, {
      cause,
    });
  }
}
