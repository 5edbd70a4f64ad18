/** Below this, a loop beats the cost of calling into the runtime. */
const SHORT_COPY = 48;
const SHORT_TEXT = 28;

const EIGHT_DIGITS = 1e8;

const SHORT_FRAGMENT = 96;

/** 0000 to 9999 in ASCII, each as one little-endian word. */
const FOUR_DIGITS = new Int32Array(10_000).map((_, value) => {
  let word = 0;
  for (let rest = value, digit = 0; digit < 4; digit++, rest = (rest / 10) | 0) {
    word = (word << 8) | (0x30 + (rest % 10));
  }
  return word;
});

const padded = Buffer.alloc(SHORT_FRAGMENT);

/** Bytes that are written often. Short ones are held as doubles, which copy eight at a time. */
export class Fragment {
  readonly size: number;
  readonly words: readonly number[] | undefined;
  /** Only if there are no words. */
  readonly bytes: Buffer | undefined;

  constructor(bytes: Buffer) {
    this.size = bytes.length;
    this.words = wordsOf(bytes);
    this.bytes = this.words ? undefined : bytes;
  }

  static of(text: string): Fragment {
    return new Fragment(Buffer.from(text));
  }
}

function wordsOf(bytes: Buffer): number[] | undefined {
  if (bytes.length > SHORT_FRAGMENT) return undefined;
  padded.fill(0, bytes.copy(padded));
  const words = [padded.readDoubleLE(0)];
  for (let at = 8; at < bytes.length; at += 8) words.push(padded.readDoubleLE(at));
  // A NaN may not keep its bits. UTF-8 never spells one. The slice drops the array's spare room.
  return words.includes(Number.NaN) ? undefined : words.slice();
}

/** A growing buffer. Offsets stay valid as it grows; `buffer` and `view` do not. */
export class ByteWriter {
  buffer: Buffer;
  view: DataView;
  length = 0;
  // Those of `buffer`, which is slower to ask.
  private capacity: number;
  private memory: ArrayBufferLike;

  constructor(private readonly usualCapacity = 1024) {
    this.buffer = Buffer.allocUnsafeSlow(usualCapacity);
    this.memory = this.buffer.buffer;
    this.view = new DataView(this.memory);
    this.capacity = usualCapacity;
  }

  /** Makes room for `count` bytes after `length`, for a caller that fills `buffer` itself. */
  reserve(count: number): void {
    if (this.length + count > this.capacity) {
      this.resize(Math.max(this.length + count, this.capacity * 2));
    }
  }

  /** Starts again, and gives back memory that an unusually large value took. */
  clear(): void {
    this.length = 0;
    const { capacity, usualCapacity } = this;
    if (capacity > 1 << 20 && capacity > usualCapacity * 4) this.resize(usualCapacity);
  }

  /** A copy of a range. */
  copy(start = 0, end = this.length): Buffer {
    const copy = Buffer.allocUnsafe(end - start);
    this.buffer.copy(copy, 0, start, end);
    return copy;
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

  /** A range of another writer. */
  bytesOf(source: ByteWriter, start: number, end: number): void {
    const count = end - start;
    this.reserve(count);
    const { view, length } = this;
    this.length = length + count;
    if (count < 4 || count >= SHORT_COPY) {
      return this.buffer.set(new Uint8Array(source.memory, start, count), length);
    }
    // The last word may overlap the one before.
    const words = source.view;
    for (let i = 0; i < count - 4; i += 4) {
      view.setInt32(length + i, words.getInt32(start + i, true), true);
    }
    view.setInt32(length + count - 4, words.getInt32(end - 4, true), true);
  }

  fragment({ size, words, bytes }: Fragment): void {
    this.reserve(size + 8);
    const { view, length } = this;
    this.length = length + size;
    if (words === undefined) return this.buffer.set(bytes!, length);
    view.setFloat64(length, words[0]!, true);
    for (let i = 1; i < words.length; i++) view.setFloat64(length + i * 8, words[i]!, true);
  }

  /** As UTF-8. */
  text(value: string): void {
    this.reserve(value.length * 3);
    if (value.length < SHORT_TEXT) {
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

  /** A whole number, in decimal. */
  decimal(value: number): void {
    this.reserve(20);
    const { view } = this;
    let at = this.length;
    if (value < 0) {
      view.setUint8(at++, 0x2d);
      value = -value;
    }
    if (value < EIGHT_DIGITS) {
      this.length = putLeadingDigits(view, at, value | 0);
    } else if (value > Number.MAX_SAFE_INTEGER) {
      this.length = at;
      this.text(BigInt(value).toString());
    } else {
      const high = (value / EIGHT_DIGITS) | 0;
      at = putLeadingDigits(view, at, high);
      this.length = putDigits(view, at, (value - high * EIGHT_DIGITS) | 0, 8);
    }
  }

  /** A whole number of at most `width` digits, which is at most nine, padded with zeros. */
  digits(value: number, width: number): void {
    this.reserve(12);
    let at = this.length;
    if (width === 9) {
      this.view.setUint8(at++, 0x30 + ((value / EIGHT_DIGITS) | 0));
      value %= EIGHT_DIGITS;
      width = 8;
    }
    this.length = putDigits(this.view, at, value | 0, width);
  }

  private resize(capacity: number): void {
    const resized = Buffer.allocUnsafeSlow(capacity);
    this.buffer.copy(resized, 0, 0, this.length);
    this.buffer = resized;
    this.capacity = capacity;
    this.memory = resized.buffer;
    this.view = new DataView(this.memory);
  }
}

// These return where the digits end, and may write three bytes beyond that.

/** Of a number below 100,000,000. */
function putLeadingDigits(view: DataView, at: number, value: number): number {
  const high = (value / 10_000) | 0;
  const first = high === 0 ? value : high;
  at = putShortDigits(view, at, first, first < 100 ? (first < 10 ? 1 : 2) : first < 1000 ? 3 : 4);
  return high === 0 ? at : putShortDigits(view, at, value - high * 10_000, 4);
}

/** Up to eight. */
function putDigits(view: DataView, at: number, value: number, width: number): number {
  if (width <= 4) return putShortDigits(view, at, value, width);
  const high = (value / 10_000) | 0;
  return putShortDigits(view, putShortDigits(view, at, high, width - 4), value - high * 10_000, 4);
}

/** From one to four. */
export function putShortDigits(view: DataView, at: number, value: number, width: number): number {
  view.setInt32(at, FOUR_DIGITS[value]! >> (32 - 8 * width), true);
  return at + width;
}
