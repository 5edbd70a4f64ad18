import { setTimeout as sleep } from 'node:timers/promises';
import {
  GatewayBusy,
  isUnfinished,
  SIGNALS_PATH,
  SNAPSHOTS_PATH,
  type SnapshotsReport,
} from '../../engine/signals/progress.js';
import { FatalError } from '../../errors.js';
import type { TableBackfill } from '../../source/backfill.js';
import type { BackfillDisplay } from './display.js';
import type { RunningGateway } from '../running-gateway.js';

export const WATCH = '`tailrace snapshot --watch` shows its progress';
const NOT_STREAMING = 'Waiting for the gateway to begin streaming.';
const POLL_MS = 200;
/** A report of thousands of tables takes the gateway a while to write. */
const POLL_MS_PER_TABLE = 0.1;

/** Asks the running gateway how its backfills are doing, and shows it. */
export class BackfillFollower {
  constructor(
    private readonly running: RunningGateway,
    private readonly display: BackfillDisplay,
  ) {}

  report(): Promise<SnapshotsReport> {
    return this.running.get<SnapshotsReport>(SNAPSHOTS_PATH).catch((cause: unknown) => {
      const advice = `A saved backfill goes on at its next start; ${WATCH}.`;
      throw new FatalError('The gateway no longer answers.', advice, { cause });
    });
  }

  /** Offers the signal until the gateway has saved its effect. Gives the report from before. */
  async send(signal: object): Promise<SnapshotsReport> {
    for (let report = await this.untilStreaming(); ; report = await this.after(report)) {
      try {
        await this.running.post(SIGNALS_PATH, signal);
        return report;
      } catch (error) {
        if (!(error instanceof GatewayBusy)) throw error;
      }
      this.display.status('Waiting for the gateway.');
    }
  }

  async watch(): Promise<void> {
    const report = await this.untilStreaming();
    if (!report.tables.some(isUnfinished)) {
      this.display.show(report.tables, report.paused);
      return this.display.say('No backfill is running.');
    }
    const past = new Set(report.tables.filter((table) => !isUnfinished(table)).map(keyOf));
    await this.follow((table) => isUnfinished(table) || !past.has(keyOf(table)), report);
  }

  /** Until the chosen tables have ended. Throws unless all were read. */
  async follow(isChosen: (table: TableBackfill) => boolean, first: SnapshotsReport): Promise<void> {
    // The gateway lists only so many of those that have ended.
    const seen = new Map<string, TableBackfill>();
    for (let report = first; ; report = await this.after(report)) {
      const chosen = report.tables.filter((table) => seen.has(keyOf(table)) || isChosen(table));
      for (const table of chosen) seen.set(keyOf(table), table);
      this.display.show([...seen.values()], report.paused);
      if (!chosen.some(isUnfinished)) break;
    }
    const unread = [...seen.values()].filter(({ state }) => state !== 'done');
    if (unread.length === 0) return;
    throw new FatalError(`Not read to the end: ${unread.map(({ table }) => table).join(', ')}.`);
  }

  private async untilStreaming(): Promise<SnapshotsReport> {
    let report = await this.report();
    for (; !report.isStreaming; report = await this.after(report))
      this.display.status(NOT_STREAMING);
    return report;
  }

  private async after({ tables }: SnapshotsReport): Promise<SnapshotsReport> {
    await sleep(POLL_MS + tables.length * POLL_MS_PER_TABLE);
    return this.report();
  }
}

export function keyOf({ id, table }: TableBackfill): string {
  return `${id} ${table}`;
}
