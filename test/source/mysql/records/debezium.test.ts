// Whole records against Debezium's. `npm run record-debezium` runs the real one beside us, on the
// same server, and rewrites the recordings that the test otherwise reads.
import fs from 'node:fs';
import { beforeAll, describe, expect, test } from 'vitest';
import { startMysql } from '../../../../tools/servers/mysql.js';
import { openCapture } from '../capture.js';
import { differences } from './debezium/compare.js';
import { DELIBERATE } from './debezium/deliberate.js';
import { loadRecording, saveRecording, startRecording } from './debezium/recordings.js';
import {
  formatOf,
  ON_MARIADB,
  ON_MYSQL,
  ON_MYSQL_9,
  PARTICULAR_SQL,
} from './debezium/scenarios.js';

const isRecording = Boolean(process.env.RECORD_DEBEZIUM);
const sql = (name) => fs.readFileSync(new URL(`debezium/${name}.sql`, import.meta.url), 'utf8');
const isLast = (line) => /"table":"finish".*"op":"c"/.test(line);
const upToLast = (lines) => lines.slice(0, lines.findIndex(isLast) + 1);

describe.each([
  ['8.4', ON_MYSQL],
  ['9', ON_MYSQL_9],
  ['mariadb-11.8', ON_MARIADB],
])('on %s', (version, scenarios) => {
  const names = Object.keys(scenarios);
  const captures = {};
  const snapshots = {};

  beforeAll(async () => {
    const tables = sql('tables') + PARTICULAR_SQL[version];
    const args = version === '8.4' ? ['--binlog-rows-query-log-events'] : [];
    const server = await startMysql({ version, args });
    await server.sql(`CREATE DATABASE early; USE early; ${tables}`);
    const debezium = isRecording ? await startRecording(server, scenarios) : undefined;
    for (const name of names) {
      const properties = { ...scenarios[name], 'topic.prefix': name };
      captures[name] = await openCapture(server, properties, formatOf(name));
      snapshots[name] = await captures[name].read();
    }
    await debezium?.untilEach((line) => line.includes('"snapshot":"last"'));
    await server.sql(`CREATE DATABASE late; USE late; ${tables}`);
    await server.sql(sql('changes'), 'early');
    if (debezium) {
      await debezium.untilEach(isLast);
      await debezium.stop();
      for (const name of names) saveRecording(name, upToLast(debezium.linesOf(name)));
    }
    return server.stop;
  });

  test.each(names)('%s: records differ from Debezium’s only on purpose', async (name) => {
    const ours = [...snapshots[name], ...(await captures[name].read())].map(({ line }) => line);
    const found = differences(loadRecording(name), upToLast(ours), { onOneServer: isRecording });
    const isDeliberate = (text) => Object.values(DELIBERATE).some((pattern) => pattern.test(text));
    expect(found.filter((text) => !isDeliberate(text))).toEqual([]);
  });
});
