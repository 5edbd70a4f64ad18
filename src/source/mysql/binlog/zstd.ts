// Streaming zstd, from the WebAssembly build of libzstd in zstddec. We call its C functions
// ourselves: the package's own loop ignores errors, and copies in all of the input at once.

interface Libzstd {
  readonly memory: { readonly buffer: ArrayBuffer };
  malloc(size: number): number;
  ZSTD_createDCtx(): number;
  ZSTD_freeDCtx(context: number): void;
  /** Negative on an error, and zero at the end of a frame. */
  ZSTD_decompressStream(context: number, output: number, input: number): number;
}

/** The most that is copied in, or out, in one step. It is the size of zstd's largest block. */
const PIECE_BYTES = 128 * 1024;

// The words of a ZSTD_inBuffer or ZSTD_outBuffer.
const ADDRESS = 0;
const SIZE = 4;
const POSITION = 8;
const STRUCT_BYTES = 12;

class Inflater {
  private readonly input: number;
  private readonly output: number;
  private heap = Buffer.alloc(0);
  /** Between frames, and kept because making one costs more than a small transaction does. */
  private idleContext: number | undefined;
  /** Frees the context of a stream that was dropped half read. */
  private readonly dropped = new FinalizationRegistry<number>((context) =>
    this.zstd.ZSTD_freeDCtx(context),
  );

  constructor(private readonly zstd: Libzstd) {
    this.input = zstd.malloc(STRUCT_BYTES + PIECE_BYTES);
    this.output = zstd.malloc(STRUCT_BYTES + PIECE_BYTES);
  }

  *inflate(compressed: Buffer): Generator<Buffer> {
    const { zstd, input, output } = this;
    const context = this.idleContext ?? zstd.ZSTD_createDCtx();
    this.idleContext = undefined;
    let token: object | undefined;
    let isDone = false;
    try {
      for (let at = 0; !isDone;) {
        const size = compressed.copy(
          this.currentHeap(),
          input + STRUCT_BYTES,
          at,
          at + PIECE_BYTES,
        );
        this.describe(input, size);
        this.describe(output, PIECE_BYTES);
        const result = zstd.ZSTD_decompressStream(context, output, input);
        if (result < 0)
          throw new Error(`A compressed transaction is damaged (zstd error ${-result}).`);
        const heap = this.currentHeap();
        const consumed = heap.readInt32LE(input + POSITION);
        const produced = heap.readInt32LE(output + POSITION);
        if (consumed + produced === 0) throw new Error('A compressed transaction is cut short.');
        at += consumed;
        isDone = result === 0 && at === compressed.length;
        if (produced === 0) continue;
        if (!token && !isDone) this.dropped.register((token = {}), context, token);
        const piece = Buffer.allocUnsafe(produced);
        heap.copy(piece, 0, output + STRUCT_BYTES, output + STRUCT_BYTES + produced);
        yield piece;
      }
    } finally {
      if (token) this.dropped.unregister(token);
      if (isDone && this.idleContext === undefined) this.idleContext = context;
      else zstd.ZSTD_freeDCtx(context);
    }
  }

  /** Each struct is followed by its bytes. */
  private describe(struct: number, size: number): void {
    this.heap.writeInt32LE(struct + STRUCT_BYTES, struct + ADDRESS);
    this.heap.writeInt32LE(size, struct + SIZE);
    this.heap.writeInt32LE(0, struct + POSITION);
  }

  /** When the memory grows, views on it become empty. */
  private currentHeap(): Buffer {
    if (this.heap.length === 0) this.heap = Buffer.from(this.zstd.memory.buffer);
    return this.heap;
  }
}

let inflater: Inflater | undefined;
let loading: Promise<void> | undefined;

/** Must have resolved before the first `inflateZstd`. Only the first call costs anything. */
export function prepareZstd(): Promise<void> {
  return (loading ??= load());
}

async function load(): Promise<void> {
  const loader = new (await import('zstddec/stream')).ZSTDDecoder();
  const initialise = loader._init.bind(loader);
  loader._init = (loaded: { instance: { exports: unknown } }) => {
    initialise(loaded as never);
    inflater = new Inflater(loaded.instance.exports as Libzstd);
  };
  await loader.init();
}

/** Unpacks on demand, in pieces that are safe to keep. `compressed` must stay as it is till then. */
export function inflateZstd(compressed: Buffer): Iterable<Buffer> {
  if (!inflater) throw new Error('inflateZstd was called before prepareZstd.');
  return inflater.inflate(compressed);
}
