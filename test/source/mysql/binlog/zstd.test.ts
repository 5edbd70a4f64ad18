import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { inflateZstd, prepareZstd } from '../../../../src/source/mysql/binlog/zstd.js';
import { startMysql } from '../../../../tools/servers/mysql.js';

const TRANSACTION_PAYLOAD = 40;
const XID = 16;
const FRAME_START = Buffer.from('28b52ffd', 'hex');

let server;

beforeAll(async () => {
  await prepareZstd();
  server = await startMysql({ args: ['--binlog-transaction-compression=ON'] });
  await server.sql('CREATE DATABASE shop; CREATE TABLE shop.files (content LONGBLOB)');
});

afterAll(() => server?.stop());

/** Packs to about half its size. */
const noise = (size) =>
  Buffer.from(
    createHash('shake128', { outputLength: size / 2 })
      .update('')
      .digest('hex'),
  );

/** What the server logs for a transaction that inserts `content`. */
async function compressedInsert(content, level = 3) {
  const results = await server.sql(`
    SET binlog_transaction_compression_level_zstd = ${level};
    FLUSH BINARY LOGS;
    INSERT INTO shop.files VALUES ('${content}');
    SHOW BINARY LOG STATUS`);
  const log = fs.readFileSync(path.join(server.dataDir, results.at(-1)[0].File));
  let at = 4;
  while (log[at + 4] !== TRANSACTION_PAYLOAD) at += log.readUInt32LE(at + 9);
  return log.subarray(log.indexOf(FRAME_START, at + 19), at + log.readUInt32LE(at + 9) - 4);
}

function holdsInsertOf(content, pieces) {
  const events = Buffer.concat(pieces);
  const commit = events.subarray(-27);
  return commit[4] === XID && events.subarray(-27 - content.length, -27).equals(content);
}

/** A frame of blocks that each repeat one byte 128 Ki times. */
function repetitiveFrame(blocks) {
  const body = Buffer.alloc(blocks * 4, Buffer.of(0x02, 0x00, 0x10, 0x61));
  body[body.length - 4] |= 1;
  return Buffer.concat([FRAME_START, Buffer.of(0, 0x58), body]);
}

test.each([1, 3, 12, 22])('unpacks small and large transactions of level %i', async (level) => {
  for (const content of [noise(300), noise(600_000)]) {
    const pieces = [...inflateZstd(await compressedInsert(content, level))];
    expect(holdsInsertOf(content, pieces)).toBe(true);
  }
});

test('unpacks a gigabyte in small pieces, on demand', () => {
  let total = 0;
  let largest = 0;
  for (const piece of inflateZstd(repetitiveFrame(8192))) {
    total += piece.length;
    largest = Math.max(largest, piece.length);
  }
  expect([total, largest]).toEqual([1 << 30, 128 << 10]);
});

test('streams that are read in turns, or given up, do not disturb each other', async () => {
  const content = noise(600_000);
  const pieces = [];
  for (const piece of inflateZstd(await compressedInsert(content))) {
    pieces.push(piece);
    const [first] = inflateZstd(repetitiveFrame(3));
    expect(first.equals(Buffer.alloc(128 << 10, 'a'))).toBe(true);
  }
  expect(holdsInsertOf(content, pieces)).toBe(true);
});

test('refuses input that is cut short, and leaks no window doing so', async () => {
  // At this level a few dozen leaked windows would use up the address space.
  const compressed = await compressedInsert(noise(300), 22);
  for (let end = 0; end < compressed.length; end++) {
    expect(() => [...inflateZstd(compressed.subarray(0, end))]).toThrow('cut short');
  }
  expect(holdsInsertOf(noise(300), [...inflateZstd(compressed)])).toBe(true);
});

test('changed bytes end in a clear error or in output, and the next transaction is unharmed', async () => {
  const compressed = await compressedInsert(noise(300));
  const messages = new Set();
  const changes = fc.tuple(fc.nat(compressed.length - 1), fc.nat(255));
  for (const [at, byte] of fc.sample(changes, { seed: 4, numRuns: 1000 })) {
    const changed = Buffer.from(compressed).fill(byte, at, at + 1);
    try {
      Array.from(inflateZstd(changed));
    } catch (error) {
      messages.add(error.message.replace(/ \(zstd error \d+\)/, ''));
    }
    expect(holdsInsertOf(noise(300), [...inflateZstd(compressed)])).toBe(true);
  }
  messages.delete('A compressed transaction is cut short.');
  expect([...messages]).toEqual(['A compressed transaction is damaged.']);
});
