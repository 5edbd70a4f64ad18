import { setTimeout as sleep } from 'node:timers/promises';
import { type Connection, escape, type QueryError } from 'mysql2/promise';
import type { Databases } from './databases.js';
import type { Random } from './random.js';
import { COLD_ROWS, DATABASE, LAST_ID, TABLES } from './tables.js';

const HOT_ROWS = 10;
const RANGE_ROWS = 200;
/** Measured over the mix below. */
const CHANGES_PER_TRANSACTION = 7;
const WORDS = ['tailrace', 'Zürich', '水車', '🌊', 'a "quote"', 'back\\slash', '0123456789'];

const PASSING_ERRORS = new Set([
  'ER_LOCK_DEADLOCK',
  'ER_LOCK_WAIT_TIMEOUT',
  'ER_OPTION_PREVENTS_STATEMENT',
  'ER_TABLE_DEF_CHANGED',
]);

/** Whether a fault or another session explains the error. Any other is a mistake in the soak. */
export function isPassing(error: unknown): boolean {
  const { code, fatal } = error as QueryError;
  return fatal || PASSING_ERRORS.has(code) || /closed state/.test(String(error));
}

let lastVersion = 0;

/** One session of sysbench's `oltp_write_only`, with hot rows, key changes and rollbacks added. */
export async function write(
  databases: Databases,
  random: Random,
  changesPerSecond: number,
  stop: AbortSignal,
): Promise<void> {
  const intervalMs = (1000 * CHANGES_PER_TRANSACTION) / changesPerSecond;
  while (!stop.aborted) {
    const { primary } = databases;
    let connection: Connection | undefined;
    try {
      connection = await primary.connect(DATABASE);
      while (!stop.aborted && databases.primary === primary) {
        await Promise.all([connection.query(transaction(random)), sleep(intervalMs)]);
      }
    } catch (error) {
      if (!isPassing(error)) throw error;
      await sleep(100);
    } finally {
      connection?.destroy();
    }
  }
}

function transaction(random: Random): string {
  const table = random.pick(TABLES);
  const id = () => random.between(COLD_ROWS + 1, LAST_ID);
  const text = () => escape(Array.from({ length: 5 }, () => random.pick(WORDS)).join('-'));
  const update = (change: string, where: string) =>
    `UPDATE IGNORE ${table} SET ${change}, version = ${++lastVersion} WHERE id ${where}`;
  const insert = (key: number) =>
    `INSERT IGNORE INTO ${table} (id, version, k, c, pad)
     VALUES (${key}, ${++lastVersion}, ${id()}, ${text()}, ${random.pick(['NULL', text()])})`;

  const [replaced, from] = [id(), id()];
  const statements = [
    update('k = k + 1', `= ${COLD_ROWS + random.between(1, HOT_ROWS)}`),
    update(`c = ${text()}`, `= ${id()}`),
    `DELETE FROM ${table} WHERE id = ${replaced}`,
    insert(replaced),
  ];
  const rarely = (oneIn: number, ...more: string[]) => {
    if (random.between(1, oneIn) === 1) statements.push(...more);
  };
  rarely(10, `DELETE FROM ${table} WHERE id = ${id()}`);
  rarely(5, update(`id = ${id()}`, `= ${id()}`));
  rarely(20, 'SAVEPOINT s', update('k = -1', `= ${id()}`), 'ROLLBACK TO s');
  rarely(50, update('k = k + 1', `BETWEEN ${from} AND ${from + RANGE_ROWS}`));
  const end = random.between(1, 30) === 1 ? 'ROLLBACK' : 'COMMIT';
  return ['BEGIN', ...statements, end].join(';');
}
