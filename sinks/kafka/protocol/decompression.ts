const [GZIP, SNAPPY, LZ4, ZSTD] = [1, 2, 3, 4];
/** More than a broker takes in one request by default, which is 100 MiB. */
export const MOST_UNPACKED_BYTES = 128 << 20;

/** Java's Snappy stream: this, two version numbers, and then blocks that start with their size. */
const JAVA_SNAPPY = Buffer.from('\x82SNAPPY\0', 'latin1');
const LZ4_MAGIC = 0x184d2204;
const LZ4_FLAGS = { dictionary: 0x01, contentSize: 0x08, blockChecksums: 0x10 };
const LZ4_BEST_RATIO = 255;
const ZSTD_SINGLE_SEGMENT = 0x20;
const ZSTD_OUTPUT_FULL = 'code -70';

/** Undefined if the result would be past `MOST_UNPACKED_BYTES`. */
type Decompress = (records: Buffer) => Buffer | undefined;

const loaded = new Map<number, Promise<Decompress>>();

/** `codec` is as in a batch's attributes. */
export function loadDecompressor(codec: number): Promise<Decompress> {
  if (!loaded.has(codec)) loaded.set(codec, load(codec));
  return loaded.get(codec)!;
}

async function load(codec: number): Promise<Decompress> {
  switch (codec) {
    case GZIP: {
      const { gunzipSync } = await import('node:zlib');
      return (bytes) => {
        try {
          return gunzipSync(bytes, { maxOutputLength: MOST_UNPACKED_BYTES });
        } catch (error) {
          if ((error as NodeJS.ErrnoException).code === 'ERR_BUFFER_TOO_LARGE') return undefined;
          throw error;
        }
      };
    }
    case SNAPPY: {
      const { uncompressSync } = await import('snappy');
      return (bytes) => {
        const blocks = snappyBlocks(bytes);
        const size = blocks.reduce((sum, block) => sum + statedSnappySize(block), 0);
        if (size > MOST_UNPACKED_BYTES) return undefined;
        const plain = blocks.map((block) => uncompressSync(block, { asBuffer: true }) as Buffer);
        return plain.length === 1 ? plain[0] : Buffer.concat(plain);
      };
    }
    case LZ4: {
      const { decompressFrameSync } = await import('lz4-napi');
      return (bytes) =>
        mostLz4Size(bytes) > MOST_UNPACKED_BYTES ? undefined : decompressFrameSync(bytes);
    }
    case ZSTD: {
      const { decompress } = await loadZstd();
      return (bytes) => {
        if (statedZstdSize(bytes) > MOST_UNPACKED_BYTES) return undefined;
        try {
          // Java's frames do not state their size.
          const plain = decompress(bytes, { defaultHeapSize: MOST_UNPACKED_BYTES });
          return Buffer.from(plain.buffer, plain.byteOffset, plain.length);
        } catch (error) {
          if ((error as Error).message.endsWith(ZSTD_OUTPUT_FULL)) return undefined;
          throw error;
        }
      };
    }
    default:
      throw new Error(`a batch has the unknown compression type ${codec}`);
  }
}

let zstdIsReady: Promise<void> | undefined;

export async function loadZstd(): Promise<typeof import('@bokuweb/zstd-wasm')> {
  const zstd = await import('@bokuweb/zstd-wasm');
  await (zstdIsReady ??= zstd.init());
  return zstd;
}

function snappyBlocks(bytes: Buffer): Buffer[] {
  if (!bytes.subarray(0, JAVA_SNAPPY.length).equals(JAVA_SNAPPY)) return [bytes];
  const blocks: Buffer[] = [];
  for (let at = JAVA_SNAPPY.length + 8; at < bytes.length;) {
    const end = at + 4 + bytes.readUInt32BE(at);
    blocks.push(bytes.subarray(at + 4, end));
    at = end;
  }
  return blocks;
}

function statedSnappySize(block: Buffer): number {
  let size = 0;
  for (const [index, byte] of block.subarray(0, 5).entries()) {
    size += (byte & 0x7f) * 0x80 ** index;
    if (byte < 0x80) break;
  }
  return size;
}

/** A frame states only how large its blocks may be. Producers fill all but the last. */
function mostLz4Size(frame: Buffer): number {
  if (frame.readUInt32LE() !== LZ4_MAGIC) throw new Error('a batch is not an LZ4 frame');
  const sizeIf = (flag: number, bytes: number) => (frame[4]! & flag ? bytes : 0);
  const fullBlock = 256 * 4 ** ((frame[5]! >> 4) & 7);
  let at = 7 + sizeIf(LZ4_FLAGS.contentSize, 8) + sizeIf(LZ4_FLAGS.dictionary, 4);
  let size = 0;
  for (let word; (word = frame.readUInt32LE(at)) !== 0;) {
    // The top bit marks a block that is stored as it is.
    const packed = word & 0x7fffffff;
    size += Math.min(fullBlock, packed * LZ4_BEST_RATIO);
    at += 4 + packed + sizeIf(LZ4_FLAGS.blockChecksums, 4);
  }
  return size;
}

/** 0 if the frame states none, or one of less than four bytes. */
function statedZstdSize(frame: Buffer): number {
  const flags = frame[4]!;
  const at = (flags & ZSTD_SINGLE_SEGMENT ? 5 : 6) + [0, 1, 2, 4][flags & 3]!;
  if (flags >> 6 === 3) return Number(frame.readBigUInt64LE(at));
  return flags >> 6 === 2 ? frame.readUInt32LE(at) : 0;
}
