import fs from 'node:fs';
import { expect } from 'vitest';
import { captureProperties, startGateway } from '../../tools/gateway.js';
import { tempDir } from '../../tools/support/cleanup.js';

export const F = 'debezium.format.';

const [table, rows] = fs
  .readFileSync(new URL('types.sql', import.meta.url), 'utf8')
  .split('-- rows');
/** A table with every kind of column. */
export const TYPES_TABLE = table;
/** Its extremes, its zeros and its NULLs, with the ids that follow `base`. */
export const typesRows = (base) => `SET @base = ${base}; ${rows}`;

let serverId = 100;

/** Captures one database. Each `read` runs the gateway until it has caught up. */
export function captureOf(mysql, database, properties = {}) {
  const dir = tempDir('formats');
  const start = (more = {}, from = dir) =>
    startGateway({
      dir: from,
      args: ['run', '--until-current'],
      properties: {
        ...captureProperties(mysql),
        'debezium.source.database.include.list': database,
        'debezium.source.database.server.id': serverId++,
        ...properties,
        ...more,
      },
    });
  async function read(more?, from?) {
    const gateway = start(more, from);
    if ((await gateway.exited) !== 0) throw gateway.failure('It did not catch up');
    return gateway;
  }
  async function failure() {
    const gateway = start();
    expect(await gateway.exited).toBe(1);
    return gateway.stderr;
  }
  /** A directory from which a later run replays all that follows now. */
  function bookmark() {
    const copy = tempDir('bookmark');
    fs.cpSync(dir, copy, { recursive: true });
    return copy;
  }
  return { start, read, failure, bookmark };
}

export async function createDatabase(mysql, name, sql) {
  await mysql.sql(`CREATE DATABASE ${name}; USE ${name}; ${sql}`);
}
