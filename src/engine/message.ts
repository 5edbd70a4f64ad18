import type { ByteWriter } from '../bytes/byte-writer.js';
import type { ChangeRecord, RecordKind, RecordOrigin } from '../record/change-record.js';

/** Several messages may share one, so its value must not be changed. */
export interface MessageHeader {
  readonly name: string;
  readonly value: Buffer | null;
}

/** The size of a key or value that is null. */
export const NULL_SIZE = -1;

/**
 * A record as bytes. Key and value lie side by side in memory that is reused once the message is
 * delivered, so read them during `send`. `key` and `value` are copies that are safe to keep.
 */
export class Message {
  readonly kind: RecordKind;
  readonly origin: RecordOrigin;
  readonly topic: string;
  readonly partition: number | null;
  /** Unique per record and the same on replay. Only for a sink that wants ids. */
  id: string | undefined;
  /** Only for a sink that wants records. */
  record: ChangeRecord | undefined;

  constructor(
    record: ChangeRecord,
    protected readonly arena: ByteWriter,
    private readonly keyStart: number,
    /** -1 for no key. */
    readonly keySize: number,
    /** -1 for a tombstone. */
    readonly valueSize: number,
    readonly headers: readonly MessageHeader[],
  ) {
    this.kind = record.kind;
    this.origin = record.origin;
    this.topic = record.topic;
    this.partition = record.partition;
  }

  get key(): Buffer | null {
    if (this.keySize === NULL_SIZE) return null;
    return this.arena.copy(this.keyStart, this.valueStart);
  }

  get value(): Buffer | null {
    if (this.valueSize === NULL_SIZE) return null;
    return this.arena.copy(this.valueStart, this.valueEnd);
  }

  /** The bytes of key, value and headers. */
  get size(): number {
    let size = this.valueEnd - this.keyStart;
    for (const { name, value } of this.headers) {
      size += Buffer.byteLength(name) + (value?.length ?? 0);
    }
    return size;
  }

  /** Appends the key's bytes, if any, with no copy between. */
  writeKey(out: ByteWriter): void {
    if (this.keySize > 0) out.bytesOf(this.arena, this.keyStart, this.valueStart);
  }

  writeValue(out: ByteWriter): void {
    if (this.valueSize > 0) out.bytesOf(this.arena, this.valueStart, this.valueEnd);
  }

  /** Lends the key's bytes to a function, such as a hash, that does not keep them. */
  withKey<T>(use: (buffer: Buffer, start: number, end: number) => T): T {
    return use(this.arena.buffer, this.keyStart, this.valueStart);
  }

  private get valueStart(): number {
    return this.keyStart + Math.max(this.keySize, 0);
  }

  protected get valueEnd(): number {
    return this.valueStart + Math.max(this.valueSize, 0);
  }
}

/** Has a binary key, and after its value the same key as JSON, for errors to show. */
export class LabelledMessage extends Message {
  labelEnd = 0;

  get label(): string {
    return this.arena.buffer.toString('utf8', this.valueEnd, this.labelEnd);
  }
}

/** Has no bytes, because every sink wants records. */
export class UnconvertedMessage extends Message {
  recordSize = 0;

  override get size(): number {
    return this.recordSize;
  }
}

/** The same message, for another topic and with one more header. */
export function redirected(message: Message, topic: string, header: MessageHeader): Message {
  const { headers, record } = message;
  return Object.assign(Object.create(Object.getPrototypeOf(message)), message, {
    topic,
    partition: null,
    headers: [...headers, header],
    record: record && { ...record, topic, partition: null },
  });
}
