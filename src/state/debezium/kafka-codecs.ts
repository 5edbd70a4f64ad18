import { registerDecompressor } from '../../../sinks/kafka/kafkajs.js';

const [SNAPPY, LZ4, ZSTD] = [2, 3, 4];
/** Java's Snappy stream: this, two version numbers, and then blocks that start with their size. */
const JAVA_SNAPPY = Buffer.from('\x82SNAPPY\0', 'latin1');
/** Java's frames do not state their size. */
const LARGEST_ZSTD_BATCH = 64 << 20;

let zstdIsReady: Promise<void> | undefined;

/** Debezium's producer, or the broker, may have compressed its topics. */
export function registerCodecs(): void {
  registerDecompressor(SNAPPY, unsnappy);
  registerDecompressor(LZ4, async (bytes) => (await import('lz4-napi')).decompressFrame(bytes));
  registerDecompressor(ZSTD, async (bytes) => {
    const { decompress, init } = await import('@bokuweb/zstd-wasm');
    await (zstdIsReady ??= init());
    return Buffer.from(decompress(bytes, { defaultHeapSize: LARGEST_ZSTD_BATCH }));
  });
}

async function unsnappy(bytes: Buffer): Promise<Buffer> {
  const { uncompressSync } = await import('snappy');
  const inflate = (block: Buffer) => uncompressSync(block, { asBuffer: true }) as Buffer;
  if (!bytes.subarray(0, JAVA_SNAPPY.length).equals(JAVA_SNAPPY)) return inflate(bytes);
  const blocks: Buffer[] = [];
  for (let at = JAVA_SNAPPY.length + 8; at < bytes.length;) {
    const end = at + 4 + bytes.readUInt32BE(at);
    blocks.push(inflate(bytes.subarray(at + 4, end)));
    at = end;
  }
  return Buffer.concat(blocks);
}
