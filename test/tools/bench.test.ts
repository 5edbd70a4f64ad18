import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { formatReport } from '../../bench/report.js';
import { run } from '../../tools/support/child.js';
import { tempDir } from '../../tools/support/cleanup.js';
import { projectPath } from '../../tools/support/project.js';
import { COMPATIBLE_DEBEZIUM } from '../../tools/debezium/debezium.js';

test('the report gives medians and their ratio', () => {
  const rounds = (...rates) =>
    rates.map((rate) => ({
      recordsPerSecond: rate,
      cpuMicrosPerRecord: 1e6 / rate,
      peakMegabytes: 100,
      firstRecordMs: 500,
    }));
  const report = formatReport(
    new Map([
      ['ours', rounds(900_000, 80_000, 400_000)],
      ['theirs', rounds(50_000, 150_000)],
    ]),
  );
  expect(
    report
      .split('\n')
      .slice(1)
      .map((line) => line.split(/ +/)),
  ).toEqual([
    ['ours', '400,000', '2.5', '100', '500'],
    ['theirs', '100,000', '13.3', '100', '500'],
    ['ratio', '4.00×', '0.19×', '1.00×', '1.00×'],
  ]);
});

test('the benchmark drains a workload with both products, and profiles Tailrace', async () => {
  const cwd = tempDir();
  fs.writeFileSync(
    path.join(cwd, 'tiny.sql'),
    `-- 2 records: deletes, which --set leaves without tombstones.
CREATE TABLE t (id INT PRIMARY KEY);
INSERT INTO t VALUES (1), (2), (3);
-- stream
DELETE FROM t WHERE id < 3;`,
  );
  const output = await run(
    [
      process.execPath,
      projectPath('build/bench/main.js'),
      'tiny.sql',
      '--rounds=1',
      '--set=debezium.source.tombstones.on.delete=false',
      `--debezium-version=${COMPATIBLE_DEBEZIUM}`,
      '--profile',
      '--chart=chart.svg',
    ],
    { cwd },
  );
  expect(output).toMatch(
    /^Tailrace( +[\d,.]+){5}\nDebezium [\d.]+( +[\d,.]+){5}\nratio( +[\d.]+×){5}$/m,
  );
  expect(output).toMatch(/^Ceilings: [\d,]+ records\/s read and dropped, [\d,]+ sent/m);
  expect(fs.readFileSync(path.join(cwd, 'chart.svg'), 'utf8')).toMatch(/>tiny<.*>[\d.]+×</);
  expect(output).toMatch(/tiny\.cpuprofile\n +[\d.]+% /);
});
