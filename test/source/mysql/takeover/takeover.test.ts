// Debezium runs once for each server.
import fs from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { captureProperties, startGateway } from '../../../../tools/gateway.js';
import { startMysql } from '../../../../tools/servers/mysql.js';
import { tempDir } from '../../../../tools/support/cleanup.js';
import { purgeBinlog } from '../stream/reader.js';
import { changesAfter, describeChange, openSource } from './harness.js';
import { startRealDebezium } from './real-debezium.js';
import { BEFORE_SNAPSHOT, streamed } from './workload.js';

const S = 'debezium.source.';
const under = (prefix, keys) =>
  Object.fromEntries(Object.entries(keys).map(([key, value]) => [prefix + key, value]));

describe.each([
  ['MySQL with GTIDs', { version: '8.4', gtids: true }],
  ['MySQL without GTIDs', { version: '8.4', gtids: false }],
  ['MariaDB', { version: 'mariadb-11.8', gtids: true }],
])('%s', (_, server) => {
  const isMariaDb = server.version.startsWith('mariadb');
  let mysql, properties, source, state, history;
  /** Each of Debezium's records, with the offset that it would have saved after that one. */
  let sent;
  const dir = tempDir('takeover');

  beforeAll(async () => {
    mysql = await startMysql(server);
    properties = {
      ...captureProperties(mysql),
      ...under(S, {
        'include.schema.changes': true,
        'offset.storage.file.filename': path.join(dir, 'offsets.dat'),
        'schema.history.internal.file.filename': path.join(dir, 'history.dat'),
        ...(isMariaDb && { 'connector.class': 'io.debezium.connector.mariadb.MariaDbConnector' }),
      }),
    };
    await mysql.sql(BEFORE_SNAPSHOT);
    // With no GTIDs in the snapshot's offset, Debezium counts the first transaction too early.
    if (isMariaDb) await mysql.sql('RESET MASTER');
    const debezium = await startRealDebezium(properties);
    const has = (text) => debezium.lines.some((line) => line.includes(text));
    await debezium.until('the snapshot', () => has('"three"'));
    await mysql.sql(streamed(isMariaDb), 'shop');
    await debezium.until('the last row', () => has('"id":999'));
    await debezium.kill('SIGTERM');
    sent = debezium.records().map((record) => ({
      change: describeChange(record),
      offset: JSON.parse(record.headers.offset),
    }));
    ({ source, state } = await openSource(properties));
    history = [];
    for await (const record of state.history.records()) history.push(record);
  }, 600_000);

  afterAll(() => mysql?.stop());

  const takeOver = (offset, records = history, from = source) =>
    from.takeOver({ ...state, offset, history: { location: 'there', records: () => records } });
  const resume = async (...args) => changesAfter(source, (await takeOver(...args)).checkpoint);
  const changesFrom = (index) => sent.slice(index).flatMap(({ change }) => change ?? []);
  const indexOf = (text) => sent.findIndex(({ change }) => change?.includes(text));
  const isStreamed = ({ position }) => !position.snapshot;
  const problemsAt = async (offset) => {
    const { findings } = await source.check((await takeOver(offset)).checkpoint);
    return findings.flatMap(({ level, problem }) => (level === 'error' ? problem : [])).join();
  };

  test('from every offset, all the rest follows, and only a row in doubt is repeated', async () => {
    const first = indexOf('"three"');
    expect(changesFrom(first + 1).length).toBeGreaterThan(25);
    for (let index = first; index < sent.length; index++) {
      const { offset, change } = sent[index];
      const at = JSON.stringify(offset);
      const sharing = sent.flatMap((other, i) => (JSON.stringify(other.offset) === at ? i : []));
      if (index !== sharing[0]) continue;
      const isInDoubt = offset.row > 0 && sharing.length > 1;
      const expected = changesFrom(isInDoubt ? sharing[0] : index + 1);
      const changes = await resume(offset);
      // MariaDB's count of events is ambiguous after a transaction's first statement.
      const spare = isMariaDb && offset.event > 2 ? changes.length - expected.length : 0;
      const repeated = changesFrom(0).slice(
        -expected.length - spare,
        -expected.length || undefined,
      );
      expect(changes, `after ${change} at ${at}`).toEqual(
        spare > 0 ? [...repeated, ...expected] : expected,
      );
      expect(spare).toBeLessThanOrEqual(8);
    }
  }, 300_000);

  test('history that was stored twice counts once', async () => {
    const index = indexOf('"id":2,"flag"');
    const twice = [...history, ...history.filter(isStreamed)];
    expect(await resume(sent[index].offset, twice)).toEqual(changesFrom(index + 1));
  });

  test('an unfinished snapshot is read again, and the stream starts where it began', async () => {
    const changes = await resume(sent[indexOf('"one"')].offset);
    const reads = changes.filter((change) => change.includes(' r '));
    expect(reads).toContain('t.shop.c r {"id":999,"size":"m"}');
    expect(changes.slice(0, -reads.length)).toEqual(changesFrom(indexOf('"three"') + 1));
  });

  test('an unfinished incremental snapshot is warned of, and puts the last row in doubt', async () => {
    const index = indexOf('"id":999');
    const { findings, checkpoint } = await takeOver({
      ...sent[index].offset,
      snapshot: 'INCREMENTAL',
    });
    expect(findings).toMatchObject([{ problem: expect.stringContaining('incremental snapshot') }]);
    expect(await changesAfter(source, checkpoint)).toEqual(changesFrom(index));
  });

  test('a table whose DDL cannot be replayed is named and marked unknown', async () => {
    const garbled = history.map((record) => ({
      ...record,
      ddl: record.ddl.replace('CHANGE flag banner', 'CHANGE flag other'),
    }));
    const index = indexOf('"id":998');
    const { findings, checkpoint } = await takeOver(sent[index].offset, garbled);
    expect(findings.map(({ problem }) => problem)).toEqual([expect.stringContaining('attic.a')]);
    expect(checkpoint.schemas.unknown).toMatchObject([{ database: 'attic', name: 'a' }]);
  });

  test('with no history, only snapshot.mode=recovery goes on', async () => {
    const index = indexOf('"id":998');
    await expect(takeOver(sent[index].offset, [])).rejects.toThrow('snapshot.mode=recovery');
    const recovering = await openSource({ ...properties, [`${S}snapshot.mode`]: 'recovery' });
    const { checkpoint } = await takeOver(sent[index].offset, [], recovering.source);
    expect(await changesAfter(recovering.source, checkpoint)).toEqual(changesFrom(index + 1));
  });

  test("another server's offset is refused, or with GTIDs repeats its transaction", async () => {
    const { offset } = sent[indexOf('"eleven"')];
    const refusal = 'Connect to the server that Debezium read.';
    const expected = server.gtids ? changesFrom(indexOf('"id":2,"flag"')) : refusal;
    for (const other of [{ pos: offset.pos + 1 }, { ts_sec: 1000 }, { server_id: 9 }]) {
      const outcome = resume({ ...offset, ...other });
      expect(await outcome.catch(({ remedy }) => remedy.slice(0, refusal.length))).toEqual(
        expected,
      );
    }
  });

  test("the command takes over once, and leaves Debezium's state as it was", async () => {
    await mysql.sql('ALTER TABLE b DROP name; INSERT INTO b VALUES (12, TRUE, 1)', 'shop');
    const finish = async (...args) => {
      const gateway = startGateway({ properties, args });
      await gateway.exited;
      if (gateway.exitCode !== 0) throw gateway.failure('It stopped');
      return gateway;
    };
    const changesOf = (gateway) => gateway.records().flatMap((r) => describeChange(r) ?? []);
    const report = (await finish('check')).lines.join('\n');
    expect(report).toMatch(/take over from Debezium's offset in .*binlog\.\d+:\d+.* 3 captured/);
    expect(fs.readdirSync(dir).join()).not.toContain('tailrace');

    const run = await finish('run', '--until-current');
    expect(changesOf(run)).toEqual(['t.shop.b c {"id":12,"fresh":true,"old":1}']);
    expect(changesOf(await finish('run', '--until-current'))).toEqual([]);
    expect((await openSource(properties)).state.offset).toEqual(state.offset);
  }, 120_000);

  test('an offset whose file has been purged is refused', async () => {
    await purgeBinlog(mysql);
    expect(await problemsAt(sent[indexOf('"short"')].offset)).toContain('no longer reaches back');
  });
});
