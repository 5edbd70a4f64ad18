import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { isUnfinished, SIGNALS_PATH, SNAPSHOTS_PATH } from '../engine/signals/progress.js';
import type { SnapshotsReport } from '../engine/signals/progress.js';
import { FatalError } from '../errors.js';
import type { TableBackfill } from '../source/backfill.js';
import { BackfillDisplay } from './backfill-display.js';
import { reachGateway, type RunningGateway } from './running-gateway.js';
import { signalFor, type SnapshotOptions, tableName } from './snapshot-request.js';
import type { Gateway } from './with-gateway.js';

const POLL_MS = 200;
const INTERRUPTED = 130;
const WATCH = '`tailrace snapshot --watch` shows its progress';
const NOT_STREAMING = 'Waiting for the gateway to begin streaming.';
const DONE = {
  'execute-snapshot': `Started; ${WATCH}.`,
  'pause-snapshot': 'Backfills are paused, until `tailrace snapshot --resume`.',
  'resume-snapshot': 'Backfills go on.',
};

export async function snapshot(
  gateway: Gateway,
  words: readonly string[],
  options: SnapshotOptions,
): Promise<void> {
  const tables = [...new Set(words.map(tableName))];
  const signal = signalFor(tables, options);
  const running = await reachGateway(gateway);
  if (!running.isLeader) {
    throw new FatalError(
      'The gateway here is a standby, or is still starting.',
      'Run this command where the leader runs.',
    );
  }
  const follower = new Follower(running);
  const { display } = follower;
  process.once('SIGINT', () => {
    display.say(`Detached. The gateway goes on: ${WATCH}, and --stop ends it.`);
    process.exit(INTERRUPTED);
  });
  try {
    if (!signal) return await follower.watch();
    const id = randomUUID();
    const before = await follower.report();
    await running.post(SIGNALS_PATH, { id, ...signal });
    const report = await follower.untilSaved(id, options.wait);
    if (!report) return display.say('The gateway holds the request in memory until it can obey.');
    if (signal.type === 'stop-snapshot') return display.say(describeStop(before, tables));
    if (signal.type === 'execute-snapshot') {
      const started = report.tables.filter((table) => table.id === id);
      if (options.wait) await follower.follow((table) => table.id === id, report);
      else assertNoneIn(started, 'failed');
      assertAllStarted(tables, started);
      if (options.wait) return;
    }
    display.say(DONE[signal.type]);
  } finally {
    display.clear();
  }
}

class Follower {
  readonly display = new BackfillDisplay(process.stdout);

  constructor(private readonly running: RunningGateway) {}

  report(): Promise<SnapshotsReport> {
    return this.running.get<SnapshotsReport>(SNAPSHOTS_PATH).catch((cause: FatalError) => {
      const advice = `A saved backfill goes on at its next start; ${WATCH}.`;
      throw new FatalError(cause.problem, advice, { cause });
    });
  }

  /** Undefined if the signal still waits, and the caller does not. */
  async untilSaved(id: string, waits: boolean): Promise<SnapshotsReport | undefined> {
    for (; ; await sleep(POLL_MS)) {
      const report = await this.report();
      const outcome = report.signals.find((signal) => signal.id === id);
      if (outcome?.state === 'refused') {
        throw new FatalError(`The signal was refused. ${outcome.reason}`);
      }
      if (outcome?.state !== 'waiting') return report;
      if (!waits) return undefined;
      this.display.status(report.isStreaming ? 'Waiting for the gateway.' : NOT_STREAMING);
    }
  }

  async watch(): Promise<void> {
    let report = await this.report();
    while (!report.isStreaming) {
      this.display.status(NOT_STREAMING);
      report = await sleep(POLL_MS).then(() => this.report());
    }
    if (!report.tables.some(isUnfinished)) {
      this.display.show(report.tables, report.paused);
      return this.display.say(`No backfill is running${report.paused ? '; they are paused' : ''}.`);
    }
    const past = new Set(report.tables.filter((table) => !isUnfinished(table)).map(keyOf));
    await this.follow((table) => !past.has(keyOf(table)), report);
  }

  /** Until the chosen tables have ended. Throws unless all were read. */
  async follow(isChosen: (table: TableBackfill) => boolean, first: SnapshotsReport): Promise<void> {
    const seen = new Map<string, TableBackfill>();
    for (let report = first; ; report = await sleep(POLL_MS).then(() => this.report())) {
      const chosen = report.tables.filter(isChosen);
      for (const table of chosen) seen.set(keyOf(table), table);
      this.display.show([...seen.values()], report.paused);
      if (!chosen.some(isUnfinished)) break;
    }
    assertNoneIn([...seen.values()], 'failed', 'stopped', 'waiting', 'reading');
  }
}

function keyOf({ id, table }: TableBackfill): string {
  return `${id} ${table}`;
}

function assertNoneIn(tables: readonly TableBackfill[], ...states: TableBackfill['state'][]): void {
  const names = tables.filter(({ state }) => states.includes(state)).map(({ table }) => table);
  if (names.length > 0) throw new FatalError(`Not read to the end: ${names.join(', ')}.`);
}

function assertAllStarted(names: readonly string[], started: readonly TableBackfill[]): void {
  const missing = names.filter((name) => !started.some(({ table }) => table === name));
  if (missing.length === 0) return;
  throw new FatalError(
    `Not read, as no captured table has that name: ${missing.join(', ')}.`,
    '`tailrace check` lists them.',
  );
}

function describeStop(before: SnapshotsReport, names: readonly string[]): string {
  const stopped = before.tables
    .filter((one) => isUnfinished(one) && (names.length === 0 || names.includes(one.table)))
    .map(({ table }) => table);
  return stopped.length > 0 ? `Stopped ${stopped.join(', ')}.` : 'No such backfill was running.';
}
