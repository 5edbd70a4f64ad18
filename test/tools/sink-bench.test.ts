import { expect, test } from 'vitest';
import { run } from '../../tools/support/child.js';
import { projectPath } from '../../tools/support/project.js';

test('the benchmark times a sink beside its client library', async () => {
  const output = await run([
    process.execPath,
    projectPath('build/bench/main.js'),
    '--sink=http',
    '--records=1000',
    '--rounds=1',
    '--set=debezium.sink.http.batch.enabled=true',
  ]);
  expect(output).toMatch(/^Tailrace( +[\d,.]+){2}\nnode:http( +[\d,.]+){2}\nratio( +[\d.]+×){2}$/m);
});
