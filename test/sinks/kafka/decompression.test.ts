import { gzipSync } from 'node:zlib';
import { compressFrameSync } from 'lz4-napi';
import { compressSync } from 'snappy';
import { expect, test } from 'vitest';
import { loadDecompressor, loadZstd } from '../../../sinks/kafka/protocol/decompression.js';

const zstd = await loadZstd();
const zeros = (mebibytes) => Buffer.alloc(mebibytes << 20);
const repeat = (bytes, times) => Buffer.concat(Array.from({ length: times }, () => bytes));

function javaSnappy(mebibytes) {
  const block = compressSync(zeros(1));
  const size = Buffer.alloc(4);
  size.writeUInt32BE(block.length);
  const header = Buffer.from('\x82SNAPPY\0\0\0\0\x01\0\0\0\x01', 'latin1');
  return Buffer.concat([header, repeat(Buffer.concat([size, block]), mebibytes)]);
}

/** A header, blocks that each repeat a zero 128 Ki times, and an empty last one. */
const zstdOfNoStatedSize = (mebibytes) =>
  Buffer.from(`28b52ffd0058${'02001000'.repeat(mebibytes * 8)}010000`, 'hex');

test.each([
  ['gzip', 1, (size) => repeat(gzipSync(zeros(1)), size)],
  ['snappy', 2, (size) => compressSync(zeros(size))],
  ["Java's snappy", 2, javaSnappy],
  ['lz4', 3, (size) => compressFrameSync(zeros(size), { blockChecksums: true })],
  ['zstd', 4, (size) => Buffer.from(zstd.compress(zeros(size), 1))],
  ["Java's zstd", 4, zstdOfNoStatedSize],
])('%s unpacks to 128 MiB, and no more', async (_, codec, pack) => {
  const decompress = await loadDecompressor(codec);
  expect(decompress(pack(128))?.length).toBe(128 << 20);
  expect(decompress(pack(129))?.length).toBeUndefined();
});
