const [GZIP, SNAPPY, LZ4, ZSTD] = [1, 2, 3, 4];
/** Java's Snappy stream: this, two version numbers, and then blocks that start with their size. */
const JAVA_SNAPPY = Buffer.from('\x82SNAPPY\0', 'latin1');
/** Java's frames do not state their size. */
const LARGEST_ZSTD_BATCH = 64 << 20;

type Decompress = (records: Buffer) => Buffer;

const loaded = new Map<number, Promise<Decompress>>();

/** `codec` is as in a batch's attributes. */
export function loadDecompressor(codec: number): Promise<Decompress> {
  if (!loaded.has(codec)) loaded.set(codec, load(codec));
  return loaded.get(codec)!;
}

async function load(codec: number): Promise<Decompress> {
  switch (codec) {
    case GZIP:
      return (await import('node:zlib')).gunzipSync;
    case SNAPPY: {
      const { uncompressSync } = await import('snappy');
      return (bytes) => unsnappy(bytes, (b) => uncompressSync(b, { asBuffer: true }) as Buffer);
    }
    case LZ4:
      return (await import('lz4-napi')).decompressFrameSync;
    case ZSTD: {
      const { decompress } = await loadZstd();
      return (bytes) => {
        const plain = decompress(bytes, { defaultHeapSize: LARGEST_ZSTD_BATCH });
        return Buffer.from(plain.buffer, plain.byteOffset, plain.length);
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

function unsnappy(bytes: Buffer, inflate: Decompress): Buffer {
  if (!bytes.subarray(0, JAVA_SNAPPY.length).equals(JAVA_SNAPPY)) return inflate(bytes);
  const blocks: Buffer[] = [];
  for (let at = JAVA_SNAPPY.length + 8; at < bytes.length;) {
    const end = at + 4 + bytes.readUInt32BE(at);
    blocks.push(inflate(bytes.subarray(at + 4, end)));
    at = end;
  }
  return Buffer.concat(blocks);
}
