/** Below this, a loop beats the cost of calling into the runtime. */
const SHORT_COPY = 48;

const BILLION = 1e9;

const SHORT_FRAGMENT = 96;

/** Bytes that are written often. Short ones are also held as words, which copy faster. */
export class Fragment {
  readonly words: readonly number[];

  constructor(readonly bytes: Buffer) {
    const length = bytes.length > SHORT_FRAGMENT ? 0 : Math.ceil(bytes.length / 4);
    this.words = Array.from({ length }, (_, word) =>
      bytes.readIntLE(word * 4, Math.min(4, bytes.length - word * 4)),
    );
  }

  static of(text: string): Fragment {
    return new Fragment(Buffer.from(text));
  }
}

/** A growing buffer. Offsets stay valid as it grows; `buffer` and `view` do not. */
export class ByteWriter {
  buffer: Buffer;
  view: DataView;
  length = 0;

  constructor(private readonly usualCapacity = 1024) {
    this.buffer = Buffer.allocUnsafeSlow(usualCapacity);
    this.view = new DataView(this.buffer.buffer);
  }

  /** Makes room for `count` bytes after `length`, for a caller that fills `buffer` itself. */
  reserve(count: number): void {
    if (this.length + count > this.buffer.length) {
      this.resize(Math.max(this.length + count, this.buffer.length * 2));
    }
  }

  /** Starts again, and gives back memory that an unusually large value took. */
  clear(): void {
    this.length = 0;
    if (this.buffer.length > Math.max(this.usualCapacity * 4, 1 << 20)) {
      this.resize(this.usualCapacity);
    }
  }

  /** A copy of a range. */
  copy(start = 0, end = this.length): Buffer {
    return Buffer.from(this.buffer.subarray(start, end));
  }

  byte(value: number): void {
    this.reserve(1);
    this.buffer[this.length++] = value;
  }

  bytes(source: Uint8Array, start = 0, end = source.length): void {
    const count = end - start;
    this.reserve(count);
    const { buffer, length } = this;
    if (count < SHORT_COPY) {
      for (let i = 0; i < count; i++) buffer[length + i] = source[start + i]!;
    } else {
      buffer.set(new Uint8Array(source.buffer, source.byteOffset + start, count), length);
    }
    this.length = length + count;
  }

  fragment({ bytes, words }: Fragment): void {
    this.reserve(bytes.length + 3);
    const { view, length } = this;
    if (words.length === 0) this.buffer.set(bytes, length);
    else for (let i = 0; i < words.length; i++) view.setInt32(length + i * 4, words[i]!, true);
    this.length = length + bytes.length;
  }

  /** As UTF-8. */
  text(value: string): void {
    this.reserve(value.length * 3);
    if (value.length < SHORT_COPY) {
      const { buffer, length } = this;
      let allBits = 0;
      for (let i = 0; i < value.length; i++) allBits |= buffer[length + i] = value.charCodeAt(i);
      if (allBits < 0x80) {
        this.length += value.length;
        return;
      }
    }
    this.length += this.buffer.write(value, this.length);
  }

  /** A safe integer, in decimal. */
  decimal(value: number): void {
    if (value < 0) {
      this.byte(0x2d);
      value = -value;
    }
    if (value < BILLION) return this.digits(value, countDigits(value));
    const billions = Math.floor(value / BILLION);
    this.digits(billions, countDigits(billions));
    this.digits(value - billions * BILLION, 9);
  }

  /** A whole number below a billion, padded with zeros to `width` digits. */
  digits(value: number, width: number): void {
    this.reserve(width);
    const { buffer, length } = this;
    let rest = value | 0;
    for (let at = length + width - 1; at >= length; at--) {
      const tenth = (rest / 10) | 0;
      buffer[at] = 0x30 + rest - tenth * 10;
      rest = tenth;
    }
    this.length = length + width;
  }

  private resize(capacity: number): void {
    const resized = Buffer.allocUnsafeSlow(capacity);
    this.buffer.copy(resized, 0, 0, this.length);
    this.buffer = resized;
    this.view = new DataView(resized.buffer);
  }
}

function countDigits(value: number): number {
  if (value < 1e4) return value < 100 ? (value < 10 ? 1 : 2) : value < 1e3 ? 3 : 4;
  if (value < 1e6) return value < 1e5 ? 5 : 6;
  return value < 1e7 ? 7 : value < 1e8 ? 8 : 9;
}
