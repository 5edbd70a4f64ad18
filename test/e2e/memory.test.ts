import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { createItems, Deployment, insertItems, printed, range, series } from './harness.js';
import { standstill, useMysql } from './harness.js';

const mysql = useMysql({ args: ['--max-allowed-packet=128M'] });

/** 320 MB: holding them would break the cap even before Node's own memory is counted. */
const ROWS = 40_000;
const SIZE = 8000;
const CAP_MB = 250;
/** Writes the binlog and nothing else. */
const BLACKHOLE = 'CREATE TABLE items (id INT PRIMARY KEY, pad TEXT) ENGINE = BLACKHOLE';

/** Starts with the sink down, which it stays until the gateway has read all that it will. */
async function peakMegabytes(deployment, write = async () => {}) {
  let rows = 0;
  const onLine = (line) => line.includes(`"key":{"id":${rows + 1}}`) && rows++;
  const gateway = deployment.start({}, { holdAt: 0, onLine });
  await write(gateway);
  await gateway.until('output', () => gateway.stdout.readableLength > 0);
  await standstill(gateway);
  gateway.stdout.resume();
  await gateway.until('every row, in order', () => rows === ROWS);
  const status = fs.readFileSync(`/proc/${gateway.pid}/status`, 'utf8');
  return Number(/VmHWM:\s*(\d+)/.exec(status)[1]) / 1024;
}

const streaming = (sql) => async (gateway) => {
  await gateway.until('the stream', () => gateway.stderr.includes('Streaming from'));
  await mysql.shop(sql);
};

test('memory does not grow with a transaction', async () => {
  await mysql.shop(BLACKHOLE);
  const write = streaming(insertItems(1, ROWS, { size: SIZE }));
  expect(await peakMegabytes(new Deployment(mysql), write)).toBeLessThan(CAP_MB);
});

test('memory does not grow with an outage of the sink', async () => {
  await mysql.shop(BLACKHOLE);
  const small = (n) => insertItems(n * 100 + 1, n * 100 + 100, { size: SIZE });
  const write = streaming(
    range(0, ROWS / 100 - 1)
      .map(small)
      .join(''),
  );
  expect(await peakMegabytes(new Deployment(mysql), write)).toBeLessThan(CAP_MB);
});

test('memory does not grow with a table', async () => {
  await mysql.shop(`CREATE TABLE items (id INT PRIMARY KEY,
      pad TEXT AS (REPEAT('x', ${SIZE} + id * 0)) VIRTUAL);
    INSERT INTO items (id) SELECT n FROM ${series(1, ROWS)}`);
  expect(await peakMegabytes(new Deployment(mysql))).toBeLessThan(CAP_MB);
});

test('a row that spans several packets arrives whole, in snapshot and stream', async () => {
  const pad = (word) => `REPEAT('${word}', 3000000)`;
  await mysql.shop(`${createItems()} INSERT INTO items VALUES (1, ${pad('snapshot')})`);
  const gateway = await new Deployment(mysql).stream();
  await mysql.shop(
    `UPDATE items SET pad = ${pad('streamed')}; INSERT INTO items VALUES (2, 'end')`,
  );
  await printed(gateway, 3);
  const digest = (text) => createHash('sha256').update(text).digest('hex');
  const images = gateway.records().flatMap(({ value }) => [value.before, value.after]);
  const [first, second] = ['snapshot', 'streamed'].map((word) => word.repeat(3_000_000));
  expect(images.filter(Boolean).map((row) => digest(row.pad))).toEqual(
    [first, first, second, 'end'].map(digest),
  );
});
