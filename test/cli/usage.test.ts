import { expect, test } from 'vitest';
import { startGateway } from '../../tools/gateway.js';

test.each([
  [['chek'], /unknown command 'chek'\n\(Did you mean check\?\)/],
  [['launch'], /unknown command 'launch'\nRun `tailrace --help`/],
  [['run', 'my.properties'], /--config my\.properties/],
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

test.each([
  ['--help', /run \[options\][^]*check/],
  ['help', /run \[options\][^]*check/],
  ['--version', /^\d+\.\d+\.\d+$/],
])('tailrace %s needs no properties', async (word, output) => {
  const gateway = startGateway({ args: [word] });
  expect(await gateway.exited).toBe(0);
  expect(gateway.lines.join('\n')).toMatch(output);
});
