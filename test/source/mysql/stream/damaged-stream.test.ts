import { once } from 'node:events';
import net from 'node:net';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { startMysql } from '../../../../tools/servers/mysql.js';
import { changesOf, createReader } from './reader.js';

const TABLE = 'CREATE TABLE t (word VARCHAR(20))';
const insert = (word) => `INSERT INTO t VALUES ('${word}');`;

let mysql;
beforeAll(async () => {
  mysql = await startMysql({ version: 'mariadb-11.8' });
});
afterAll(() => mysql?.stop());

/** The properties for reading through a proxy that edits the server's bytes around some text. */
async function tampering(text, edit) {
  const proxy = net.createServer((client) => {
    const server = net.connect(mysql.port, '127.0.0.1');
    client.on('error', () => server.destroy()).pipe(server);
    server.on('error', () => client.destroy()).on('end', () => client.end());
    server.on('data', (bytes) => {
      if (bytes.includes(text)) edit(bytes, bytes.indexOf(text));
      client.write(bytes);
    });
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close());
  return { 'database.port': proxy.address().port, 'database.ssl.mode': 'disabled' };
}

test('an event that is damaged on the way stops capture, and a restart loses nothing', async () => {
  const reader = await createReader(mysql, TABLE);
  await reader.drain();
  await reader.sql(insert('before') + insert('victim') + insert('after'));
  const gateway = await reader.fail(await tampering('\x06victim', (bytes, at) => bytes[at + 1]++));
  expect(gateway.stderr).toMatch(
    /event at binlog\.\d+:\d+ is damaged: its checksum does not match/,
  );
  expect(changesOf(gateway)).toEqual(['c before']);
  expect(changesOf(await reader.drain())).toEqual(['c victim', 'c after']);
});

test('files with and without checksums are read, whichever the server writes now', async () => {
  const reader = await createReader(mysql, TABLE);
  await reader.drain();
  const under = (checksum) => `SET GLOBAL binlog_checksum = ${checksum}; ${insert(checksum)}`;
  await reader.sql(insert('first') + under('NONE'));
  expect(changesOf(await reader.drain())).toEqual(['c first', 'c NONE']);
  await reader.sql(insert('second') + under('CRC32'));
  expect(changesOf(await reader.drain())).toEqual(['c second', 'c CRC32']);
});

test('an event of an unknown type stops capture, unless it is flagged ignorable', async () => {
  const reader = await createReader(mysql, `${TABLE}; SET GLOBAL binlog_checksum = NONE`);
  await reader.drain();
  await reader.sql(insert('word'));
  // The event that holds the statement's text becomes the unknown one.
  const retyped = (flags) =>
    tampering('INSERT INTO t', (bytes, at) => {
      bytes[at - 15] = 200;
      bytes[at - 2] |= flags;
    });
  expect((await reader.fail(await retyped(0))).stderr).toContain('the unknown type 200');
  expect(changesOf(await reader.drain(await retyped(0x80)))).toEqual(['c word']);
});

test("the rows of another pipeline's table are skipped without being decoded", async () => {
  const tables = `${TABLE}; CREATE TABLE other LIKE t; SET GLOBAL binlog_checksum = NONE`;
  const owner = await createReader(mysql, tables);
  const { database } = owner;
  const onlyT = { 'table.include.list': `${database}.t`, 'tailrace.pipeline.name': 'only-t' };
  await owner.drain();
  await owner.drain(onlyT);
  await owner.sql(`BEGIN; INSERT INTO other VALUES ('victim'); ${insert('own')} COMMIT`);
  // A length that runs past the event's end, which even finding the row's cells would meet.
  const unreadable = await tampering('\x06victim', (bytes, at) => (bytes[at] = 70));
  expect((await owner.fail(unreadable)).stderr).toContain('a row ends too soon');
  expect(changesOf(await owner.drain({ ...onlyT, ...unreadable }))).toEqual(['c own']);
});
