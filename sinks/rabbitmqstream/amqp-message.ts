// A stream's entries are AMQP 1.0 messages: sections, each a described list, map or binary.
import type { ByteWriter, Message, MessageHeader, SinkContext } from '../../src/index.js';

const PROPERTIES = 0x73;
const APPLICATION_PROPERTIES = 0x74;
const DATA = 0x75;
const BINARY = 0xb0;
const STRING = 0xb1;
const LIST = 0xd0;
const MAP = 0xd1;
/** Subtracted from a type's code for its form with a length of one byte. */
const SHORT_FORM = 0x10;

/** Writes the key as the message id, the headers as application properties, the value as data. */
export class AmqpEncoder {
  private readonly keyType: number;
  private readonly headerType: number;

  constructor(
    formats: SinkContext['formats'],
    private readonly tombstone: Buffer,
  ) {
    this.keyType = formats.key.content === 'binary' ? BINARY : STRING;
    this.headerType = formats.header.content === 'binary' ? BINARY : STRING;
  }

  write(message: Message, out: ByteWriter): void {
    if (message.keySize >= 0) {
      const start = beginCompound(out, PROPERTIES, LIST, 1);
      writeLength(out, this.keyType, message.keySize);
      message.writeKey(out);
      endCompound(out, start);
    }
    if (message.headers.length > 0) this.writeHeaders(message.headers, out);
    describe(out, DATA);
    if (message.valueSize < 0) return writeBytes(out, BINARY, this.tombstone);
    writeLength(out, BINARY, message.valueSize);
    message.writeValue(out);
  }

  private writeHeaders(headers: readonly MessageHeader[], out: ByteWriter): void {
    // A map's keys must differ, and some clients' consumers fail on a null in it.
    const present = new Map<string, Buffer>();
    for (const { name, value } of headers) if (value) present.set(name, value);
    if (present.size === 0) return;
    const start = beginCompound(out, APPLICATION_PROPERTIES, MAP, present.size * 2);
    for (const [name, value] of present) {
      writeLength(out, STRING, Buffer.byteLength(name));
      out.text(name);
      writeBytes(out, this.headerType, value);
    }
    endCompound(out, start);
  }
}

function describe(out: ByteWriter, section: number): void {
  out.byte(0x00);
  out.byte(0x53);
  out.byte(section);
}

function beginCompound(out: ByteWriter, section: number, type: number, count: number): number {
  describe(out, section);
  out.byte(type);
  out.reserve(8);
  out.view.setUint32(out.length + 4, count);
  out.length += 8;
  return out.length - 4;
}

function endCompound(out: ByteWriter, start: number): void {
  out.view.setUint32(start - 4, out.length - start);
}

function writeBytes(out: ByteWriter, type: number, bytes: Buffer): void {
  writeLength(out, type, bytes.length);
  out.bytes(bytes);
}

function writeLength(out: ByteWriter, type: number, length: number): void {
  if (length < 256) {
    out.byte(type - SHORT_FORM);
    out.byte(length);
    return;
  }
  out.byte(type);
  out.reserve(4);
  out.view.setUint32(out.length, length);
  out.length += 4;
}
