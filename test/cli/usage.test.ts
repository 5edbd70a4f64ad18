import { execSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { startGateway } from '../../tools/gateway.js';
import { tempDir } from '../../tools/support/cleanup.js';
import { projectPath } from '../../tools/support/project.js';

test.each([
  [['chek'], /unknown command 'chek'\n\(Did you mean check\?\)/],
  [['launch'], /unknown command 'launch'\nRun `tailrace --help`/],
  [['run', 'my.properties'], /--config my\.properties/],
  [['check', 'my.properties'], /--config my\.properties/],
  [['--until-curent'], /Did you mean --until-current\?/],
  [['check', '--until-current'], /unknown option '--until-current'/],
  [['position', 'set', 'binlog.000001:4', '--latest'], /give one target/],
  [['position', 'st'], /unknown command 'st'; position has show, set and restore/],
  [['--config'], /argument missing/],
  [['check', '--config', 'absent.properties'], /absent\.properties/],
  [[], /debezium\.source\.database\.hostname/],
])('tailrace %j says what is wrong, without a stack trace', async (args, message) => {
  const gateway = startGateway({ args });
  expect(await gateway.exited).toBe(1);
  expect(gateway.stderr).toMatch(message);
  expect(gateway.stderr).not.toMatch(/^\s+at /m);
  expect(gateway.lines).toEqual([]);
});

test("PostgreSQL's database.dbname is not taken for a misspelt host name", async () => {
  const gateway = startGateway({ properties: { 'debezium.source.database.dbname': 'shop' } });
  expect(await gateway.exited).toBe(1);
  expect(gateway.stderr).toMatch(/dbname is not supported.*database\.include\.list/);
});

test('a module that cannot import tailrace is told the command that mends it', async () => {
  const dir = tempDir('module');
  fs.copyFileSync(projectPath('examples/folder-sink.mjs'), path.join(dir, 'sink.mjs'));
  const properties = { 'debezium.sink.type': './sink.mjs', 'debezium.sink.folder.path': '.' };
  const problems = async () => {
    const gateway = startGateway({ dir, properties });
    await gateway.exited;
    return gateway.stderr;
  };
  const before = await problems();
  expect(before).not.toContain('folder.path');
  execSync(/cannot load \.\/sink\.mjs.*`(.+)`/.exec(before)[1], { cwd: dir });
  expect(await problems()).toMatch(/^(?![^]*debezium\.sink\.)[^]*hostname is required/);
});

test.each([
  ['--help', /run \[options\][^]*check/],
  ['help', /run \[options\][^]*check/],
  ['--version', /^\d+\.\d+\.\d+$/],
])('tailrace %s needs no properties', async (word, output) => {
  const gateway = startGateway({ args: [word] });
  expect(await gateway.exited).toBe(0);
  expect(gateway.lines.join('\n')).toMatch(output);
});
