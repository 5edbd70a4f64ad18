import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { parse } from 'yaml';
import { formatStatus } from '../../src/monitor/status/terminal.js';
import { Tables } from '../../src/monitor/watch/tables.js';
import { installPromtool } from '../../tools/install/promtool.js';
import { run } from '../../tools/support/child.js';
import { tempDir } from '../../tools/support/cleanup.js';
import { projectPath } from '../../tools/support/project.js';
import { until } from '../../tools/support/until.js';
import { fakeLetters, fakeSink, gate, refusing } from '../engine/fake-sink.js';
import { change, rowOf, TOMBSTONE } from '../engine/harness.js';
import { createMonitor, metric } from './harness.js';

const read = (file) => fs.readFileSync(projectPath(file), 'utf8');
const of = (table, kind, n = 0) => change({ id: n, n, table, kind });
const promtool = async (args, options) => run([...(await installPromtool()), ...args], options);

/** Of a gateway in which every metric has a series. */
async function fullScrape() {
  const { monitor, feed, metrics } = createMonitor().run();
  feed([of('shop.a"\\\n', 'create')]);
  await until('the save', () => monitor.engine.savedAt);
  return metrics();
}

function namesIn(text) {
  return [...new Set(text.match(/\b(?:tailrace|process)_[a-z_]+/g))];
}

test('changes count by table and operation once every sink has them, dead letters apart', async () => {
  const held = gate();
  const answer = refusing('rejected', (message) => message.value && rowOf(message).n === 13);
  const sinks = [fakeSink({ answer }), fakeSink({ ...held, name: 'slow' })];
  const { monitor, feed, metrics, status } = createMonitor({
    sinks,
    deadLetters: fakeLetters(),
  }).run();
  feed([
    ...['create', 'create', 'update', 'delete'].map((kind) => of('shop.a', kind)),
    change({ id: 0, n: 0, table: 'shop.a', ...TOMBSTONE }),
    of('shop.b', 'read'),
    of('shop.a', 'create', 13),
    of('shop.b', 'ddl'),
    of('shop.b', 'truncate'),
  ]);
  await sinks[1].called(1);
  expect(await metrics()).not.toContain('table="shop.a"');
  held.open();
  await until('the truncate', () => monitor.tables.totals.truncate);

  const text = await metrics();
  const counts = (table) =>
    ['create', 'update', 'delete', 'truncate', 'read'].map((op) =>
      metric(text, 'tailrace_changes_total', { table, op }),
    );
  expect(counts('shop.a')).toEqual([2, 1, 1, 0, 0]);
  expect(counts('shop.b')).toEqual([0, 0, 0, 1, 1]);
  const perSink = (name) =>
    ['fake', 'slow', 'fake dead-letter'].map((sink) =>
      metric(text, `tailrace_sink_${name}`, { sink }),
    );
  expect(perSink('records_total')).toEqual([8, 9, 1]);
  expect(perSink('dead_letters_total')).toEqual([1, 0, 0]);
  expect(perSink('send_duration_seconds_count')).toEqual([2, 2, 1]);
  expect((await status()).lastError.text).toBe(
    'A record of shop.a at binlog.000001:13 was set aside as a dead letter.',
  );
});

test('series are limited, with nothing lost from the sum, and a dropped table frees its place', () => {
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => vi.useRealTimers());
  const tables = new Tables(2, true);
  const deliver = (...names) =>
    tables.count(names.map((name) => ({ ...of(name, 'create'), size: 1 })));
  const labelled = () =>
    [...tables.byName].filter(([, t]) => t.series === t.changes).map(([name]) => name);
  deliver('a.x', 'b.x', 'b.y', 'b.y');
  expect([labelled(), tables.others.create]).toEqual([['a.x', 'b.x'], 2]);

  tables.follow({ present: [], gone: [], gonePrefix: 'a.' });
  tables.follow({ present: [], gone: ['b.x'] });
  tables.follow({ present: [{ table: 'b.x', topic: 't.b.x' }], gone: [] });
  tables.forgetDropped();
  expect(labelled()).toEqual(['a.x', 'b.x']);
  vi.advanceTimersByTime(600_000);
  tables.forgetDropped();
  deliver('b.z');
  expect(labelled()).toEqual(['b.x', 'b.z']);

  deliver(...Array.from({ length: 25_000 }, (_, n) => `c.t${n}`));
  expect([tables.byName.size, tables.others.create]).toEqual([20_000, 25_002]);
});

test('snapshots show their progress, also over a lost connection', async () => {
  const tables = ['shop.a', 'shop.b'].map((table) => ({ table, topic: table, estimatedRows: 100 }));
  const run = createMonitor().run(tables);
  await until('the source', () => run.observer);
  run.observer.snapshotPlanned(tables);
  run.onSnapshotProgress({ table: 'shop.a', rows: 90 });
  run.onSnapshotProgress({ table: 'shop.b', rows: 100 });
  run.observer.snapshotPlanned(tables.slice(1));
  run.onSnapshotProgress({ table: 'shop.b', rows: 130 });
  expect(await run.status()).toMatchObject({
    state: 'snapshotting',
    isReady: true,
    lag: { seconds: null },
    snapshot: { kind: 'initial', tables: 2, tablesDone: 1, rows: 130, estimatedRows: 200 },
    tables: [
      { snapshot: { state: 'done', rows: 90 } },
      { snapshot: { state: 'reading', rows: 40 } },
    ],
  });

  run.onSnapshotProgress(undefined);
  run.onBackfillProgress({
    paused: true,
    tables: [
      { id: 'old', table: 'shop.b', state: 'failed', rows: 3 },
      { id: 'new', table: 'shop.a', state: 'reading', rows: 5, estimatedRows: 50 },
    ],
  });
  const text = await run.metrics();
  const both = (name) =>
    ['initial', 'incremental'].map((kind) => metric(text, `tailrace_snapshot_${name}`, { kind }));
  expect(['running', 'paused', 'rows', 'rows_estimated'].map(both).join(' ')).toBe(
    '0,1 0,1 0,5 0,50',
  );
  const { tables: shown } = await run.status();
  expect(shown.map(({ snapshot }) => snapshot.state)).toEqual(['paused', 'failed']);

  const unsized = { id: 'new', table: 'shop.a', state: 'reading', rows: 5 };
  run.onBackfillProgress({ paused: false, tables: [unsized] });
  const printed = formatStatus(await run.status(), {});
  expect(printed).toMatch(/^Incremental snapshot +5 rows, 0 of 1 table done$/m);
  expect(printed).toMatch(/^shop\.a .* reading$/m);
});

test('promtool finds no fault in a scrape', async () => {
  expect(await promtool(['check', 'metrics'], { input: await fullScrape() })).toBe('');
});

test('the rules, the dashboard and the docs name only real metrics, and the docs name all', async () => {
  const scrape = await fullScrape();
  const real = namesIn(scrape);
  const users = ['monitoring/alerts.yaml', 'monitoring/dashboard.json', 'docs/monitoring.md'];
  for (const file of users) expect(real).toEqual(expect.arrayContaining(namesIn(read(file))));
  const families = namesIn(scrape.match(/^# TYPE .*/gm).join());
  const alerts = parse(read('monitoring/alerts.yaml')).groups[0].rules.map(({ alert }) => alert);
  const docs = read('docs/monitoring.md');
  expect([...families, ...alerts].filter((name) => !docs.includes(`\`${name}\``))).toEqual([]);
});

test("the dashboard's queries are valid PromQL", async () => {
  const queries = JSON.parse(read('monitoring/dashboard.json')).panels.flatMap((p) => p.targets);
  const rules = queries.map(({ expr }, n) => ({
    record: `query${n}`,
    expr: expr.replace(/\$__\w+/g, '5m'),
  }));
  const file = path.join(tempDir('rules'), 'rules.json');
  fs.writeFileSync(file, JSON.stringify({ groups: [{ name: 'dashboard', rules }] }));
  expect(await promtool(['check', 'rules', file])).toContain(`SUCCESS: ${rules.length} rules`);
});

test('the alert rules are valid, and fire when they should', async () => {
  expect(await promtool(['check', 'rules', projectPath('monitoring/alerts.yaml')])).toMatch(
    /SUCCESS/,
  );
  const cases = projectPath('test/monitor/alerts.test.yaml');
  expect(await promtool(['test', 'rules', cases])).toMatch(/SUCCESS/);
});
