// The soak proves nothing unless its judges can say no.
import { describe, expect, test } from 'vitest';
import { Audit } from '../../../tools/soak/audit.js';
import { isExplained } from '../../../tools/soak/exits.js';
import { trendsOf } from '../../../tools/soak/flatness.js';
import { sizeLimit } from '../../../tools/soak/state-disk.js';
import { Child } from '../../../tools/support/child.js';
import { tempDir } from '../../../tools/support/cleanup.js';

describe('the audit', () => {
  const row = (version) => ({ id: 1, version, k: version, c: 'c', pad: null });
  const journal = [
    { op: 'r', row: row(0) },
    { op: 'u', row: row(1) },
    { op: 'u', row: row(2) },
    { op: 'd', row: row(2) },
    { op: 'c', row: row(3) },
  ];
  const record = (op, before, after, ts_ms = 10) => ({ op, before, after, ts_ms });
  const [r0, u1, u2, d2, c3] = [
    record('r', null, row(0)),
    record('u', row(0), row(1)),
    record('u', row(1), row(2)),
    record('d', row(2), null),
    record('c', null, row(3)),
  ];
  const ALL = [r0, u1, u2, d2, c3];
  const TOMBSTONE = null;
  const read = (version, more = {}) => record('r', null, { ...row(version), ...more });
  const later = (...records) => records.map((sent) => ({ ...sent, ts_ms: 30 }));
  const CRASH = { crashes: [20] };
  const RETRIES = { retriesRepeat: true };

  function problemsOf(records, { source = [row(3)], backfilled = [], ...allowances } = {}) {
    const audit = new Audit(journal, backfilled, {
      crashes: [],
      retriesRepeat: false,
      ...allowances,
    });
    for (const sent of records) {
      if (sent) audit.record(sent);
      else audit.tombstone(1);
    }
    audit.finish(source);
    return audit.problems;
  }

  test.for([
    ['each change once', [r0, u1, u2, d2, TOMBSTONE, c3]],
    ['a suffix again after a crash', [r0, u1, u2, ...later(u1, u2, d2, c3)], CRASH],
    ['the same messages again, where retries repeat', [r0, u1, u2, u1, u2, d2, c3], RETRIES],
    ['a backfill between two changes', [r0, u1, read(1), u2, d2, c3]],
    [
      'a column that a backfill brought',
      [...ALL, read(3, { x: 7 })],
      { source: [{ ...row(3), x: 7 }], backfilled: ['x'] },
    ],
  ])('accepts %s', ([, records, options]) => {
    expect(problemsOf(records, options)).toEqual([]);
  });

  test.for([
    ['a lost change', [r0, u2, d2, c3], /1 changes early/],
    ['a change lost in a crash', [r0, u1, ...later(d2, c3)], /1 changes early/, CRASH],
    ['a lost end', [r0, u1, u2, d2], /ends 1 changes short/],
    ['a lost snapshot row', [u1, u2, d2, c3], /early/],
    ['a lost key', [], /ends 5 changes short/],
    ['two changes swapped', [r0, u2, u1, d2, c3], /early/, RETRIES],
    ['a repeat with no crash', [r0, u1, ...later(u1, u2, d2, c3)], /no crash/],
    ['a repeat before the crash', [r0, u1, u1, u2, d2, c3], /no crash/, CRASH],
    ['a second repeat after one crash', [r0, u1, ...later(u1, u1, u2, d2, c3)], /no crash/, CRASH],
    ['a replay that is no retry', [r0, u1, ...later(u1, u2, d2, c3)], /no crash/, RETRIES],
    ['a repeat that is no suffix', [...ALL, u1], /ends 3 changes short/, RETRIES],
    ['a stale backfill', [r0, u1, u2, read(1), d2, c3], /goes back by 1/],
    ['a backfill ahead of the stream', [r0, read(1), u2, d2, c3], /1 changes early/],
    ['a backfill of a deleted row', [r0, u1, u2, d2, read(2), c3], /goes back by 1/],
    ['a backfill that skips a row', ALL, /backfill of x left it out/, { backfilled: ['x'] }],
    [
      'a skipped row that the next backfill brings',
      [...ALL, read(3, { x: 7, y: 8 })],
      /left it out/,
      { backfilled: ['x', 'y'] },
    ],
    ['a change that was rolled back', [...ALL, record('u', row(3), row(4))], /never committed/],
    ['a wrong value', [r0, { ...u1, after: { ...row(1), c: 'x' } }, u2, d2, c3], /never held/],
    ['a wrong before', [r0, u1, { ...u2, before: row(0) }, d2, c3], /wrong before/],
    ['a wrong op', [r0, { ...u1, op: 'c' }, u2, d2, c3], /should have the op u/],
    ['a stray tombstone', [r0, TOMBSTONE, u1, u2, d2, c3], /follows no delete/],
    ['a late tombstone', [...ALL, TOMBSTONE], /the copy has null/, RETRIES],
    ['a row that the source lacks', ALL, /and the source undefined/, { source: [] }],
    ['a column that the copy lacks', ALL, /the copy has/, { source: [{ ...row(3), x: 7 }] }],
  ])('finds %s', ([, records, problem, options]) => {
    expect(problemsOf(records, options)[0]).toMatch(problem);
  });
});

test.for([
  ['a kill by the soak', { code: null, endedBy: 'SIGKILL' }, true],
  ['a clean stop', { code: 0, endedBy: 'SIGTERM' }, true],
  ['a reason that the fault explains', { code: 1, error: 'ENOSPC' }, true],
  ['another reason', { code: 1, error: 'Cannot parse' }, false],
  ['no reason', { code: 1 }, false],
  ['a signal from elsewhere', { code: null, error: 'ENOSPC' }, false],
  ['a stop that fails', { code: 1, endedBy: 'SIGTERM', error: 'Not delivered' }, false],
  ['a stop that nobody asked for', { code: 0 }, false],
])('an exit is judged: %s', ([, { error, ...exit }, isAccepted]) => {
  const lines = [{ level: 'WARN', message: 'ENOSPC' }, error && { level: 'ERROR', message: error }];
  const log = lines.map((line) => JSON.stringify(line)).join('\n');
  expect(isExplained({ ...exit, log }, [/ENOSPC/])).toBe(isAccepted);
});

test.for([
  ['warm-up and a spike', (n) => ({ residentMb: n < 10 ? 60 : n === 38 ? 190 : 100 }), []],
  ['connections that come and go', (n) => ({ handles: n > 30 ? 35 : 30 }), []],
  ['a young generation that doubles', (n) => n > 25 && { residentMb: 124, youngMb: 24 }, []],
  ['resident memory that grows', (n) => ({ residentMb: 100 + 2 * n }), ['resident MB 130 → 170']],
  ['a slow leak', (n) => ({ retainedMb: 30 + n / 5 }), ['retained MB 32 → 36']],
  ['a socket left by some faults', (n) => ({ handles: 30 + (n >> 2) }), ['handles 32 → 37']],
])('flatness is judged: %s', ([, sampleAt, growing]) => {
  const flat = { residentMb: 100, youngMb: 0, retainedMb: 30, handles: 30 };
  const trends = trendsOf(Array.from({ length: 40 }, (_, n) => ({ ...flat, ...sampleAt(n) })));
  expect(trends.filter(({ isFlat }) => !isFlat).map(({ text }) => text)).toEqual(growing);
});

test('where there can be no small disk, a limit on file size makes writes fail', async () => {
  const disk = sizeLimit(tempDir('state'));
  const keepWriting = "setInterval(() => fs.writeFileSync('state', 'x'), 10)";
  const writer = new Child([process.execPath, '-e', keepWriting], { cwd: disk.dir });
  await disk.fill(writer.pid);
  expect(await writer.exited).toBe(1);
  expect(writer.stderr).toContain('EFBIG');
});
