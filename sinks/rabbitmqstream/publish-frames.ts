import { ByteWriter, type Message } from '../../src/index.js';
import type { AmqpEncoder } from './amqp-message.js';
import type { Publisher } from './session.js';

const PUBLISH = 0x02;
/** Size, command, version, publisher and count. */
const HEADER_BYTES = 13;
/** Small enough that the broker works on one frame while we fill the next. */
const USUAL_FRAME_BYTES = 128 * 1024;
const LONGEST_FILTER_VALUE = 32_767;

/** Packs messages into Publish frames that the broker's limit allows, and writes each when full. */
export class PublishFrames {
  private readonly out = new ByteWriter(1 << 22);
  private publisher!: Publisher;
  private frameMax = 0;
  private frameStart = 0;
  private count = 0;

  constructor(
    private readonly encoder: AmqpEncoder,
    private readonly filterHeader: string | undefined,
  ) {}

  /** Reuses the memory of earlier frames, so no connection may still be writing them. */
  reset(frameMax: number): void {
    this.out.clear();
    this.frameMax = frameMax;
  }

  begin(publisher: Publisher): void {
    this.publisher = publisher;
    this.frameStart = this.out.length;
    this.count = 0;
    this.out.reserve(HEADER_BYTES);
    this.out.length += HEADER_BYTES;
  }

  /** Returns why the message can never be sent, or nothing if it was added. */
  add(message: Message, publishingId: number): string | undefined {
    const { out, frameMax } = this;
    const filter = this.filterValueOf(message);
    if (filter && filter.length > LONGEST_FILTER_VALUE) {
      return `its filter value may have at most ${LONGEST_FILTER_VALUE} bytes`;
    }
    const start = out.length;
    this.writeEntry(message, publishingId, filter);
    const alone = HEADER_BYTES + out.length - start;
    if (out.length - this.frameStart <= frameMax) {
      this.count++;
      if (out.length - this.frameStart >= USUAL_FRAME_BYTES) this.startAnother();
      return undefined;
    }
    out.length = start;
    if (alone > frameMax) {
      return `a frame's limit is ${frameMax} bytes, set by the broker's stream.frame_max and by requestedMaxFrameSize`;
    }
    this.startAnother();
    return this.add(message, publishingId);
  }

  flush(): void {
    const { out, frameStart, publisher } = this;
    if (this.count === 0) return;
    out.view.setUint32(frameStart, out.length - frameStart - 4);
    out.view.setUint16(frameStart + 4, PUBLISH);
    out.view.setUint16(frameStart + 6, this.filterHeader === undefined ? 1 : 2);
    out.view.setUint8(frameStart + 8, publisher.id);
    out.view.setUint32(frameStart + 9, this.count);
    publisher.connection.write(out.buffer.subarray(frameStart, out.length));
  }

  private startAnother(): void {
    this.flush();
    this.begin(this.publisher);
  }

  private filterValueOf({ headers }: Message): Buffer | null | undefined {
    if (this.filterHeader === undefined) return undefined;
    return (
      headers.findLast(({ name, value }) => value && name === this.filterHeader)?.value ?? null
    );
  }

  private writeEntry(message: Message, id: number, filter: Buffer | null | undefined): void {
    const { out } = this;
    out.reserve(10);
    out.view.setUint32(out.length, id / 2 ** 32);
    out.view.setUint32(out.length + 4, id);
    out.length += 8;
    if (filter !== undefined) {
      out.view.setInt16(out.length, filter?.length ?? -1);
      out.length += 2;
      if (filter) out.bytes(filter);
    }
    out.reserve(4);
    const start = (out.length += 4);
    this.encoder.write(message, out);
    out.view.setUint32(start - 4, out.length - start);
  }
}
