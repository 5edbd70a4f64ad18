// All of a server's cases go through two runs of the gateway: a snapshot of what their first parts
// made, then their second parts as a backlog, when the server no longer has the rows' definitions.
import { beforeAll, describe, expect, test } from 'vitest';
import { captureProperties, startGateway } from '../../tools/gateway.js';
import { MYSQL_VERSIONS, startMysql } from '../../tools/servers/mysql.js';
import { tempDir } from '../../tools/support/cleanup.js';
import { casesFor, printRecords } from './case-files.js';
import { Oracle } from './oracle.js';
import { parseRecord } from './values.js';

/** Each flavour is read with table maps that say much, and with ones that say little. */
const SERVER_OPTIONS = {
  '8.0': { args: ['--binlog-row-metadata=FULL'], gtids: false },
  'mariadb-10.11': { args: ['--binlog-row-metadata=FULL'] },
};

describe.each(MYSQL_VERSIONS)('on %s', (version) => {
  const cases = casesFor(version);
  const oracles = new Map();
  const stops = new Map();
  const runs = [];

  beforeAll(async () => {
    const mysql = await startMysql({ version, ...SERVER_OPTIONS[version] });
    const dir = tempDir('cases');
    const properties = {
      ...captureProperties(mysql),
      'debezium.format.schemas.enable': true,
      'debezium.source.include.schema.changes': true,
    };
    const drain = async () => {
      const excluded = [...stops.keys()].map((prefix) => `${prefix}.*`).join();
      properties['debezium.source.database.exclude.list'] = excluded;
      const run = startGateway({ dir, properties, args: ['run', '--until-current'] });
      runs.push(run);
      if ((await run.exited) === 0) return;
      // A case that stops capture is left out, so that it does not fail the others.
      const error = run.stderr.trim().split('\n').at(-1);
      const [prefix] = /case\d+_/.exec(error) ?? [];
      if (!prefix || stops.has(prefix)) throw run.failure('It stopped');
      stops.set(prefix, error);
      await drain();
    };
    try {
      for (const { databases, setUp } of cases) {
        await mysql.sql(`CREATE DATABASE ${databases[0]}; USE ${databases[0]}; ${setUp}`);
      }
      await drain();
      for (const { name, databases, statements } of cases) {
        oracles.set(name, await Oracle.watch(mysql, databases, statements).catch((error) => error));
      }
      await drain();
    } finally {
      await mysql.stop();
    }
  });

  test('no account statement reaches a topic or the log', () => {
    const output = runs.flatMap(({ lines, stderr }) => [...lines, stderr]);
    const leaks = /IDENTIFIED|Example-only|case_user|case_role/;
    expect(output.filter((text) => leaks.test(text))).toEqual([]);
  });

  test.each(cases.map((each) => [each.name, each]))('%s', async (name, each) => {
    const { prefix, unlogged, expectedFile } = each;
    const oracle = oracles.get(name);
    if (oracle instanceof Error) throw oracle;
    expect(stops.get(prefix)).toBeUndefined();
    const records = runs
      .flatMap(({ lines }) => lines)
      .filter((line) => line.startsWith(`{"topic":"t.${prefix}`))
      .map(parseRecord);
    const isExcused = (fault) =>
      unlogged.some((topic) => fault.includes(`not delivered: ${topic} `));
    const faults = oracle.faults(records).filter((fault) => !isExcused(fault));
    expect(faults.slice(0, 4)).toEqual([]);
    // Asking the server is for DDL that was not logged; here it would hide a misreading.
    const log = runs.flatMap(({ stderr }) => stderr.split('\n'));
    expect(log.filter((line) => line.includes(`Learned ${prefix}`))).toEqual([]);
    await expect(printRecords(records, prefix)).toMatchFileSnapshot(expectedFile);
  });
});
