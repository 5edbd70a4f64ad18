import { describe, expect, test } from 'vitest';
import { parseGtidSet } from '../../../../src/source/mysql/binlog/gtid-set.js';
import { placeRecord } from '../../../../src/source/mysql/takeover/history-order.js';
import { parseHistoryRecord } from '../../../../src/source/mysql/takeover/history-record.js';
import { parseOffset } from '../../../../src/source/mysql/takeover/offset.js';
import { Replay } from '../../../../src/source/mysql/takeover/replay.js';

const UUID = '3e11fa47-71ca-11e1-9e33-c80aa9429562';
const offsetOf = (fields) =>
  parseOffset({ file: 'log.000009', pos: 500, ...fields }, 'it', 'there');

describe('an offset', () => {
  test.each([
    [{ snapshot: true }, { snapshot: 'initial' }],
    [{ snapshot: 'INITIAL', snapshot_completed: true }, { snapshot: undefined }],
    [{ snapshot: 'BLOCKING' }, { snapshot: 'blocking' }],
    [{ incremental_snapshot_collections: '[{}]' }, { snapshot: 'incremental' }],
    [
      { pos: '77', gtids: '' },
      { offset: 77, gtids: undefined },
    ],
    [{ gtids: '0-2-9,\n0-1-5' }, { gtids: '0-1-5,0-2-9' }],
    [{ gtids: `${UUID}:1-5:tag:1` }, { gtids: `${UUID}:1-5:tag:1` }],
  ])('with %j is understood', (fields, meaning) => {
    expect(offsetOf(fields)).toMatchObject(meaning);
  });

  test.each([{ file: '' }, { pos: null }, { row: -1 }, { gtids: 'x:1' }, { snapshot: 'NEW' }])(
    'with %j is damaged',
    (fields) => expect(() => offsetOf(fields)).toThrow(`no valid ${Object.keys(fields)[0]}`),
  );
});

describe('a record', () => {
  const server = {
    identity: 'here',
    usesGtids: true,
    isMariaDb: false,
    gtidSet: (text) => parseGtidSet('mysql', text),
  };
  const place = (record, fields) => {
    const saved = offsetOf(fields);
    const boundary = { ...saved, offset: 421, server: 'here' };
    return placeRecord(server, offsetOf(record), saved, boundary);
  };

  test.each([
    [{ pos: 421 }, 'before'],
    [{ pos: 500, event: 1 }, 'after'],
    [{ pos: 500, snapshot: true }, 'before'],
    [{ file: 'log.1000000', pos: 4 }, 'after'],
    [{ file: 'renamed.000044' }, 'before'],
    [{ pos: 900, server_id: 2, ts_sec: 10 }, 'unsure'],
    [{ pos: 900, server_id: 2, ts_sec: 30 }, 'after'],
  ])('at %j, without GTIDs, is %s', (record, placement) => {
    expect(place(record, { server_id: 1, ts_sec: 20 })).toBe(placement);
  });

  test.each([
    [{ gtids: `${UUID}:1-4`, pos: 900 }, '1-5', 'before'],
    [{ gtids: `${UUID}:1-5`, pos: 4 }, '1-5', 'after'],
    [{ gtids: `${UUID}:1-5`, snapshot: 'INITIAL' }, '1-5', 'before'],
    [{ gtids: `${UUID}:1-6`, snapshot: 'INITIAL' }, '1-5', 'after'],
    [{ pos: 900 }, '1-5', 'before'],
    [{ gtids: `${UUID}:1-1`, pos: 421 }, '1', 'before'],
    [{ gtids: `${UUID}:1-1`, pos: 900 }, '1', 'after'],
  ])('at %j, with GTIDs %s, is %s', (record, delivered, placement) => {
    expect(place(record, { gtids: `${UUID}:${delivered}` })).toBe(placement);
  });
});

describe('replaying', () => {
  const traits = { flavour: 'mysql', version: 80_400, lowerCaseTableNames: 0, charset: 'utf8mb4' };
  const table = { database: 'shop', name: 't' };
  const recordOf = (ddl, ...columns) => {
    const shape = { columns: columns.map(([name, typeName]) => ({ name, typeName })) };
    const tableChanges = columns.length ? [{ type: 'ALTER', id: '"shop"."t"', table: shape }] : [];
    const position = { file: 'log.000001', pos: 4 };
    return parseHistoryRecord({ position, databaseName: 'shop', ddl, tableChanges }, 'there');
  };
  const replayed = (...records) => {
    const replay = new Replay(traits);
    const start = ['SET character_set_server=latin1', 'CREATE DATABASE shop'];
    for (const record of [...start.map((ddl) => recordOf(ddl)), ...records]) replay.apply(record);
    return replay;
  };
  const created = recordOf('CREATE TABLE "t" ("a" BOOL)', ['a', 'BOOL']);

  test("follows ANSI quotes, and the server's character set of that time", () => {
    expect(replayed(created).catalog.table(table)).toMatchObject({
      charset: 'latin1',
      columns: [{ name: 'a', declaredType: 'BOOL' }],
    });
  });

  test.each([
    recordOf('ALTER TABLE t ADD b INT', ['a', 'BOOL']),
    recordOf('ALTER TABLE t MODIFY a TINYINT(1)', ['a', 'BOOL']),
    recordOf('REVISE TABLE t', ['a', 'BOOL']),
  ])('forgets a table where Debezium made something else of $ddl', (record) => {
    expect(replayed(created, record).catalog.whyUnknown(table)).toContain("Debezium's history");
  });

  test('forgets the tables of a record that cannot be placed', () => {
    const replay = replayed(created);
    replay.doubt(created);
    expect(replay.catalog.whyUnknown(table)).toContain('another server');
  });
});
