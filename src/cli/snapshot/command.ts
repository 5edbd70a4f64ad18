import { randomUUID } from 'node:crypto';
import { escapeRegExp } from '../../config/key-pattern.js';
import { isUnfinished, type SnapshotsReport } from '../../engine/signals/progress.js';
import { FatalError } from '../../errors.js';
import type { TableBackfill } from '../../source/backfill.js';
import { BackfillDisplay } from './display.js';
import { BackfillFollower, keyOf, WATCH } from './follower.js';
import { reachGateway } from '../running-gateway.js';
import { signalFor, type SnapshotOptions, tableName } from './request.js';
import type { Gateway } from '../wiring/with-gateway.js';

const INTERRUPTED = 130;
const PAUSED = 'Backfills are paused, until `tailrace snapshot --resume`.';
const DETACHED = `Detached. The gateway goes on: ${WATCH}, and --stop ends it.`;
const UNSAVED = 'Interrupted before the gateway had saved the request, so it may not be obeyed.';
const NONE = 'No backfill is running.';

export async function snapshot(
  gateway: Gateway,
  words: readonly string[],
  options: SnapshotOptions,
): Promise<void> {
  const names = [...new Set(words.map(tableName))];
  const signal = signalFor(names, options);
  const running = await reachGateway(gateway);
  if (!running.isLeader) {
    throw new FatalError(
      'The gateway here is a standby, or is still starting.',
      'Run this command where the leader runs.',
    );
  }
  const display = new BackfillDisplay(process.stdout);
  const follower = new BackfillFollower(running, display);
  let isUnsaved = signal !== undefined;
  process.once('SIGINT', () => {
    display.say(isUnsaved ? UNSAVED : DETACHED);
    process.exit(INTERRUPTED);
  });
  // A reader such as `head` that has seen enough detaches too.
  process.stdout.once('error', () => process.exit(INTERRUPTED));
  try {
    if (!signal) return await follower.watch();
    const id = randomUUID();
    const before = await follower.send({ id, ...signal });
    isUnsaved = false;
    const after = await follower.report();
    if (signal.type === 'stop-snapshot') return display.say(describeStop(before, after, names));
    if (signal.type !== 'execute-snapshot') return display.say(describePause(before, after));

    const isOurs = (table: TableBackfill): boolean => table.id === id;
    const missing = notAmong(after.tables.filter(isOurs), names);
    if (missing) display.say(`No captured table is called ${missing}; the others are read.`);
    if (options.wait) await follower.follow(isOurs, after);
    else display.say(`Started; ${WATCH}.${after.paused ? ` ${PAUSED}` : ''}`);
    if (missing)
      throw new FatalError(`Not read: ${missing}.`, '`tailrace check` lists the tables.');
  } catch (error) {
    throw error instanceof FatalError ? asTyped(error, names) : error;
  } finally {
    display.clear();
  }
}

/** A refusal quotes the patterns that were made of the names. */
function asTyped({ message }: FatalError, names: readonly string[]): FatalError {
  return new FatalError(
    names.reduce((text, name) => text.replaceAll(escapeRegExp(name), () => name), message),
  );
}

/** The gateway forgives the letter case of a name. */
function notAmong(tables: readonly TableBackfill[], names: readonly string[]): string {
  const known = new Set(tables.map(({ table }) => table.toLowerCase()));
  return names.filter((name) => !known.has(name.toLowerCase())).join(', ');
}

function describePause(before: SnapshotsReport, after: SnapshotsReport): string {
  if (after.paused) return PAUSED;
  return before.tables.some(isUnfinished) ? 'Backfills go on.' : NONE;
}

function describeStop(
  before: SnapshotsReport,
  after: SnapshotsReport,
  names: readonly string[],
): string {
  const isStopped = ({ state }: TableBackfill): boolean => state === 'stopped';
  const earlier = before.tables.filter(isStopped).map(keyOf);
  // An id may be used again, so each earlier entry stands for one alone.
  const stopped = after.tables.filter(isStopped).filter((table) => {
    const place = earlier.indexOf(keyOf(table));
    if (place >= 0) earlier.splice(place, 1);
    return place < 0;
  });
  const done = stopped.length > 0 ? `Stopped ${stopped.map(({ table }) => table).join(', ')}.` : '';
  const missing = notAmong(stopped, names);
  if (missing) throw new FatalError(`No backfill of ${missing} is running.`, done || undefined);
  if (names.length > 0 || !after.tables.some(isUnfinished)) return done || NONE;
  return `${done} The first snapshot goes on; it stops only for tables that are named.`.trim();
}
