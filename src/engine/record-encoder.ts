import { ByteWriter } from '../bytes/byte-writer.js';
import type { Converter, Encoder } from '../converters/converter.js';
import type { Converters } from '../converters/index.js';
import type { ChangeRecord } from '../record/change-record.js';
import type { Schema, Value } from '../record/schema.js';
import { Message, NULL_SIZE, type MessageHeader } from './message.js';

const NO_HEADERS: readonly MessageHeader[] = [];

/** One converter's encoders, which live as long as their schemas do. */
class EncoderCache {
  private readonly bySchema = new WeakMap<Schema, Map<string, Encoder>>();

  constructor(private readonly converter: Converter) {}

  /** Undefined until `prepare` has run for this topic and schema. */
  get(topic: string, schema: Schema | null): Encoder | undefined {
    return schema === null ? encodeNothing : this.bySchema.get(schema)?.get(topic);
  }

  async prepare(topic: string, schema: Schema | null): Promise<void> {
    if (schema === null || this.get(topic, schema)) return;
    const encoder = await this.converter.encoderFor(topic, schema);
    const byTopic = this.bySchema.get(schema) ?? new Map<string, Encoder>();
    this.bySchema.set(schema, byTopic.set(topic, encoder));
  }
}

const encodeNothing: Encoder = () => false;

/** Turns records into messages, awaiting only when it meets a new schema. */
export class RecordEncoder {
  private readonly keys: EncoderCache;
  private readonly values: EncoderCache;
  private readonly headers: EncoderCache;
  private readonly headerBytes = new ByteWriter();

  constructor(converters: Converters) {
    this.keys = new EncoderCache(converters.key);
    this.values = new EncoderCache(converters.value);
    this.headers = new EncoderCache(converters.header);
  }

  /** Returns undefined, with nothing written, if the record needs `prepare` first. */
  encode(record: ChangeRecord, arena: ByteWriter): Message | undefined {
    const encodeKey = this.keys.get(record.topic, record.keySchema);
    const encodeValue = this.values.get(record.topic, record.valueSchema);
    const headers = record.headers.length === 0 ? NO_HEADERS : this.encodeHeaders(record);
    if (!encodeKey || !encodeValue || !headers) return undefined;
    const start = arena.length;
    const keySize = append(encodeKey, record.key, arena, record);
    const valueSize = append(encodeValue, record.value, arena, record);
    return new Message(record, arena, start, keySize, valueSize, headers);
  }

  async prepare({ topic, keySchema, valueSchema, headers }: ChangeRecord): Promise<void> {
    await this.keys.prepare(topic, keySchema);
    await this.values.prepare(topic, valueSchema);
    for (const { schema } of headers) await this.headers.prepare(topic, schema);
  }

  private encodeHeaders(record: ChangeRecord): MessageHeader[] | undefined {
    const encoded: MessageHeader[] = [];
    for (const { name, schema, value } of record.headers) {
      const encode = this.headers.get(record.topic, schema);
      if (!encode) return undefined;
      this.headerBytes.clear();
      const hasValue = encode(value, this.headerBytes, record);
      encoded.push({ name, value: hasValue ? this.headerBytes.copy() : null });
    }
    return encoded;
  }
}

function append(encode: Encoder, value: Value, arena: ByteWriter, record: ChangeRecord): number {
  const start = arena.length;
  return encode(value, arena, record) ? arena.length - start : NULL_SIZE;
}
