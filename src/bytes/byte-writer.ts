/** Below this, a loop beats the cost of calling into the runtime. */
const SHORT_COPY = 48;
const SHORT_TEXT = 28;

const BILLION = 1e9;

const SHORT_FRAGMENT = 64;

/** 0000 to 9999 in ASCII, each as one little-endian word. */
const FOUR_DIGITS = new Int32Array(10_000).map((_, value) => {
  let word = 0;
  for (let rest = value, digit = 0; digit < 4; digit++, rest = (rest / 10) | 0) {
    word = (word << 8) | (0x30 + (rest % 10));
  }
  return word;
});

const NO_WORDS = new Float64Array(0);
const padded = Buffer.alloc(SHORT_FRAGMENT);

/** Bytes that are written often. Short ones are also held as doubles, which copy eight at a time. */
export class Fragment {
  readonly size: number;
  readonly words: Float64Array = NO_WORDS;

  constructor(readonly bytes: Buffer) {
    this.size = bytes.length;
    if (this.size > SHORT_FRAGMENT) return;
    padded.fill(0, bytes.copy(padded));
    const words = new Float64Array(Math.ceil(this.size / 8));
    for (let i = 0; i < words.length; i++) words[i] = padded.readDoubleLE(i * 8);
    // A NaN may not keep its bits. UTF-8 never spells one.
    if (!words.includes(Number.NaN)) this.words = words;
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
  /** That of `buffer`, which is slower to ask. */
  private capacity: number;

  constructor(private readonly usualCapacity = 1024) {
    this.buffer = Buffer.allocUnsafeSlow(usualCapacity);
    this.view = new DataView(this.buffer.buffer);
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
    if (this.capacity > Math.max(this.usualCapacity * 4, 1 << 20)) {
      this.resize(this.usualCapacity);
    }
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

  fragment({ bytes, size, words }: Fragment): void {
    this.reserve(size + 7);
    const { view, length } = this;
    if (words.length === 0) this.buffer.set(bytes, length);
    else for (let i = 0; i < words.length; i++) view.setFloat64(length + i * 8, words[i]!, true);
    this.length = length + size;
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

  /** A safe integer, in decimal. */
  decimal(value: number): void {
    if (value >= 0 && value < BILLION) this.digits(value | 0, countDigits(value | 0));
    else this.otherDecimal(value);
  }

  /** A whole number below a billion, padded with zeros to `width` digits. */
  digits(value: number, width: number): void {
    this.reserve(width);
    const { buffer, view, length } = this;
    let rest = value | 0;
    let at = length + width;
    for (; at >= length + 4; rest = (rest / 10_000) | 0) {
      view.setInt32((at -= 4), FOUR_DIGITS[rest % 10_000]!, true);
    }
    for (let word = FOUR_DIGITS[rest % 10_000]!; at > length; word <<= 8) buffer[--at] = word >> 24;
    this.length = length + width;
  }

  private otherDecimal(value: number): void {
    if (value < 0) {
      this.byte(0x2d);
      return this.decimal(-value);
    }
    const billions = Math.floor(value / BILLION) | 0;
    this.digits(billions, countDigits(billions));
    this.digits((value - billions * BILLION) | 0, 9);
  }

  private resize(capacity: number): void {
    const resized = Buffer.allocUnsafeSlow(capacity);
    this.buffer.copy(resized, 0, 0, this.length);
    this.buffer = resized;
    this.capacity = capacity;
    this.view = new DataView(resized.buffer);
  }
}

function countDigits(value: number): number {
  if (value < 1e4) return value < 100 ? (value < 10 ? 1 : 2) : value < 1e3 ? 3 : 4;
  if (value < 1e6) return value < 1e5 ? 5 : 6;
  return value < 1e7 ? 7 : value < 1e8 ? 8 : 9;
}
