import { setTimeout as sleep } from 'node:timers/promises';
import type { QueryError } from 'mysql2/promise';
import { until } from '../support/until.js';
import type { Databases } from './databases.js';
import type { Gateways } from './gateways.js';
import { PATIENCE } from './patience.js';
import type { Random } from './random.js';
import { DATABASE, TABLES } from './tables.js';
import { isPassing } from './writer.js';

const COLUMNS = ["VARCHAR(20) DEFAULT 'café'", 'INT DEFAULT 7', "ENUM('a', 'b') DEFAULT 'b'"];
const PLACES = ['FIRST', 'AFTER id', 'AFTER c', ''];
const RESHAPINGS = [
  'MODIFY k BIGINT NOT NULL',
  'MODIFY k INT NOT NULL AFTER pad',
  'MODIFY c TEXT NOT NULL',
  'MODIFY c VARCHAR(300) NOT NULL FIRST',
  'DROP KEY k, ADD KEY k (k)',
  'FORCE',
];
/** A statement whose reply was lost is sent again, and then fails like this. */
const ALREADY_DONE = new Set(['ER_DUP_FIELDNAME', 'ER_CANT_DROP_FIELD_OR_KEY']);
const ADDED_COLUMNS_KEPT = 3;

/**
 * Adds a column, and backfills its table while more DDL runs. The binlog does not hold the values
 * that the ALTER fills in, so only a complete backfill can bring them to the copy.
 */
export class Migrations {
  readonly added: { table: string; column: string }[] = [];
  statements = 0;

  constructor(
    private readonly databases: Databases,
    private readonly gateways: Gateways,
    private readonly random: Random,
  ) {}

  async run(longestPauseMs: number, stop: AbortSignal): Promise<void> {
    const { random, added } = this;
    const pause = (ms: number) =>
      sleep(random.between(0, ms), undefined, { signal: stop }).catch(() => {});
    while (!stop.aborted) {
      const [table, column] = [random.pick(TABLES), `added_${added.length}`];
      await this.alter(table, `ADD ${column} ${random.pick(COLUMNS)} ${random.pick(PLACES)}`);
      // The gateway may be reading the replica.
      await this.databases.untilReplicated();
      await until('a signal to be saved', () => this.signal(table), PATIENCE);
      added.push({ table, column });
      await pause(2000);
      await this.alter(table, random.pick(RESHAPINGS));
      await this.gateways.untilBackfilled();
      const outdated = added.at(-1 - ADDED_COLUMNS_KEPT);
      if (outdated) await this.alter(outdated.table, `DROP ${outdated.column}`);
      await pause(longestPauseMs);
    }
  }

  private async alter(table: string, change: string): Promise<void> {
    const attempt = async () => {
      try {
        await this.databases.primary.sql(`ALTER TABLE ${table} ${change}`, DATABASE);
        return true;
      } catch (error) {
        if (isPassing(error)) return false;
        if (ALREADY_DONE.has((error as QueryError).code)) return true;
        throw error;
      }
    };
    await until(`ALTER TABLE ${table} ${change}`, attempt, PATIENCE);
    this.statements++;
  }

  private async signal(table: string): Promise<boolean> {
    const data = { 'data-collections': [`${DATABASE}.${table}`] };
    const leader = await this.gateways.findLeader();
    const body = JSON.stringify({ type: 'execute-snapshot', data });
    const reply = await leader?.request('/api/signals', { method: 'POST', body });
    return reply?.status === 202;
  }
}
