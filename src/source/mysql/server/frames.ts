// The protocol's framing: three bytes of length and a sequence number before each payload.

const FRAME_HEADER_SIZE = 4;
/** A frame of this size is continued in the next. */
const FULL_FRAME = 0xff_ff_ff;
export const LARGE_PAYLOAD_BYTES = 1 << 20;

/** Takes one payload, piece by piece. */
export interface PayloadCollector {
  add(piece: Buffer): void;
  end(): void;
}

export interface PayloadHandlers {
  onPayload(buffer: Buffer, start: number, end: number): void;
  /** In place of `onPayload`, when a large one begins. */
  onLargePayload(): PayloadCollector;
}

/** Finds the payloads in what a socket reads, and copies only those that span two reads. */
export class Deframer {
  private readonly header = Buffer.alloc(FRAME_HEADER_SIZE);
  private headerBytes = 0;
  private collector: PayloadCollector | undefined;
  /** Of the frame that is being collected. */
  private missingBytes = 0;
  private isLastFrame = false;

  constructor(private readonly handlers: PayloadHandlers) {}

  add(chunk: Buffer): void {
    for (let at = 0; at < chunk.length; at = this.collect(chunk, at)) {
      if (!this.collector && this.headerBytes === 0) at = this.passWhole(chunk, at);
    }
  }

  /** Returns where the first frame that is large or not whole starts. */
  private passWhole(chunk: Buffer, at: number): number {
    while (at + FRAME_HEADER_SIZE <= chunk.length) {
      const length = lengthAt(chunk, at);
      const end = at + FRAME_HEADER_SIZE + length;
      if (end > chunk.length || length >= LARGE_PAYLOAD_BYTES) break;
      this.handlers.onPayload(chunk, at + FRAME_HEADER_SIZE, end);
      at = end;
    }
    return at;
  }

  /** Returns where the payload ends, or else the chunk. */
  private collect(chunk: Buffer, at: number): number {
    while (at < chunk.length) {
      if (this.missingBytes > 0) {
        const piece = chunk.subarray(at, at + this.missingBytes);
        this.collector!.add(piece);
        at += piece.length;
        this.missingBytes -= piece.length;
      } else {
        this.header[this.headerBytes++] = chunk[at++]!;
        if (this.headerBytes < FRAME_HEADER_SIZE) continue;
        this.beginFrame(lengthAt(this.header, 0));
      }
      if (this.missingBytes > 0 || !this.isLastFrame) continue;
      this.collector!.end();
      this.collector = undefined;
      break;
    }
    return at;
  }

  private beginFrame(length: number): void {
    this.headerBytes = 0;
    this.missingBytes = length;
    this.isLastFrame = length < FULL_FRAME;
    this.collector ??=
      length < LARGE_PAYLOAD_BYTES
        ? new SplitPayload(length, this.handlers)
        : this.handlers.onLargePayload();
  }
}

class SplitPayload implements PayloadCollector {
  private readonly bytes: Buffer;
  private length = 0;

  constructor(
    size: number,
    private readonly handlers: PayloadHandlers,
  ) {
    this.bytes = Buffer.allocUnsafe(size);
  }

  add(piece: Buffer): void {
    this.bytes.set(piece, this.length);
    this.length += piece.length;
  }

  end(): void {
    this.handlers.onPayload(this.bytes, 0, this.length);
  }
}

function lengthAt(buffer: Buffer, at: number): number {
  return buffer[at]! | (buffer[at + 1]! << 8) | (buffer[at + 2]! << 16);
}
