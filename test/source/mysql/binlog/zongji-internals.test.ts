// Fails if an upgrade of zongji or mysql2 moves one of the internals that we rely on.
import { Socket } from 'node:net';
import { createConnection } from 'mysql2';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { EventType } from '../../../../src/source/mysql/binlog/event.js';
import { LargeEvent } from '../../../../src/source/mysql/binlog/large-event.js';
import { startDump } from '../../../../src/source/mysql/binlog/zongji-internals.js';
import {
  selectRawRows,
  sever,
  socketOf,
} from '../../../../src/source/mysql/server/mysql2-internals.js';
import { startMysql } from '../../../../tools/servers/mysql.js';

let mysql, login;
beforeAll(async () => {
  mysql = await startMysql({ version: 'mariadb-11.8' });
  login = { host: '127.0.0.1', port: mysql.port, user: 'root' };
  await mysql.sql(
    'CREATE DATABASE shop; CREATE TABLE shop.t (id INT); INSERT INTO shop.t VALUES (1)',
  );
});
afterAll(() => mysql?.stop());

async function dumpFrom(from) {
  const [packets, large] = [[], []];
  let dump;
  const error = await new Promise((onEnd) => {
    const onPacket = (buffer, start, end) => packets.push(buffer.subarray(start, end));
    const onLargePacket = () =>
      new LargeEvent(Infinity, ({ buffer, end }) => large.push(end) && onPacket(buffer, 0, end));
    dump = startDump(
      login,
      { serverId: 0, from, setUp: 'DO 0' },
      { onPacket, onLargePacket, onEnd },
    );
  });
  dump.close();
  return { packets, large, error, socket: socketOf(dump.connection) };
}

test.each([{ file: 'binlog.000001', offset: 4 }, { gtids: '0-1-2' }])(
  'a dump from %j hands over whole raw events, ends at the end, and closes its socket',
  async (from) => {
    const { packets, error, socket } = await dumpFrom(from);
    expect(error).toBeUndefined();
    expect(packets.map((bytes) => bytes.readUInt32LE(9))).toEqual(
      packets.map(({ length }) => length),
    );
    const types = packets.map((bytes) => bytes[4]);
    expect(types.slice(0, 2)).toEqual([EventType.rotate, EventType.formatDescription]);
    expect(types).toContain(EventType.mariaDbAnnotateRows);
    expect(types.includes(EventType.query)).toBe('file' in from);
    expect(socket).toBeInstanceOf(Socket);
    expect(socket.destroyed).toBe(true);
  },
);

test('large events are taken from the driver, and the stream goes on after them', async () => {
  const warn = vi.spyOn(console, 'error');
  await mysql.sql(`CREATE TABLE shop.large (a LONGBLOB, b LONGBLOB); FLUSH BINARY LOGS;
    INSERT INTO shop.large VALUES (REPEAT('a', 2e6), ''), (REPEAT('a', 1e7), REPEAT('b', 1e7))`);
  const { packets, large, error } = await dumpFrom({ file: 'binlog.000002', offset: 4 });
  expect(error).toBeUndefined();
  expect(large.map((size) => Math.floor(size / 1e6))).toEqual([2, 20]);
  expect(packets.every((bytes) => bytes.readUInt32LE(9) === bytes.length)).toBe(true);
  expect(packets.map((bytes) => bytes[4])).toContain(EventType.xid);
  // The driver complains of packets that are out of order.
  expect(warn).not.toHaveBeenCalled();
});

test("a dump ends with the server's own error", async () => {
  expect((await dumpFrom({ file: 'absent.000001', offset: 4 })).error).toMatchObject({
    errno: 1236,
  });
});

test('a SELECT hands over unparsed rows of the binary protocol', async () => {
  const connection = createConnection(login);
  const seen = [];
  const error = await new Promise((onEnd) =>
    selectRawRows(connection, 'SELECT id FROM shop.t', {
      onColumns: (types) => seen.push(types),
      onRow: (buffer, start, end) => seen.push(buffer.toString('hex', start, end)),
      onEnd,
    }),
  );
  sever(connection);
  expect(error).toBeUndefined();
  expect(seen).toEqual([[3], '000001000000']);
});
