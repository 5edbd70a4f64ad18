import { damagedState, type JsonObject } from '../../../state/debezium/state.js';
import { parseMariaDbGtids } from '../binlog/gtid-set.js';
import type { BinlogLocation } from '../position.js';

/**
 * Debezium's offset, or the position of a record in its history. Inside a transaction `offset` is
 * that of its BEGIN, or on MariaDB of its GTID event; outside, the end of the last event.
 */
export interface DebeziumOffset extends BinlogLocation {
  /** Without the transaction or DDL statement that was being read. */
  readonly gtids: string | undefined;
  /** Events finished since `offset`. */
  readonly events: number;
  /** Rows of the next event for which at least one record has been delivered. */
  readonly rows: number;
  /** Of the last event. */
  readonly serverId: number | undefined;
  readonly seconds: number | undefined;
  /** The kind that was under way. */
  readonly snapshot: 'initial' | 'blocking' | 'incremental' | undefined;
}

const MYSQL_GTIDS = /^[\da-f-]{36}(?::(?:\d+(?:-\d+)?|[a-z_]\w*))+$/i;
const MARIADB_GTID = /^\d+-\d+-\d+$/;

const SNAPSHOTS = new Map<unknown, DebeziumOffset['snapshot']>([
  [undefined, undefined],
  [false, undefined],
  ['false', undefined],
  [true, 'initial'],
  ['true', 'initial'],
  ['INITIAL', 'initial'],
  ['BLOCKING', 'blocking'],
  ['INCREMENTAL', 'incremental'],
]);

/** `what` and `location` name it in messages. */
export function parseOffset(stored: JsonObject, what: string, location: string): DebeziumOffset {
  const invalid = (field: string): Error => damagedState(location, `${what} has no valid ${field}`);
  const count = (field: string): number | undefined => {
    const value = stored[field] ?? undefined;
    if (value === undefined) return undefined;
    // Debezium takes digits in quotes too, which is how people edit an offset.
    const number = typeof value === 'string' && /^\d+$/.test(value) ? Number(value) : value;
    if (!Number.isSafeInteger(number) || (number as number) < 0) throw invalid(field);
    return number as number;
  };

  const { file } = stored;
  const offset = count('pos');
  if (typeof file !== 'string' || file === '') throw invalid('file');
  if (offset === undefined) throw invalid('pos');
  if (!SNAPSHOTS.has(stored.snapshot ?? undefined)) throw invalid('snapshot');
  const gtids = stored.gtids ?? '';
  const normalised = typeof gtids === 'string' ? normaliseGtids(gtids) : undefined;
  if (normalised === undefined) throw invalid('gtids');
  const isCompleted = stored.snapshot_completed === true || stored.snapshot_completed === 'true';
  const isBackfilling = Boolean(stored.incremental_snapshot_collections);
  return {
    file,
    offset,
    gtids: normalised || undefined,
    events: count('event') ?? 0,
    rows: count('row') ?? 0,
    serverId: count('server_id') || undefined,
    seconds: count('ts_sec'),
    snapshot:
      (isCompleted ? undefined : SNAPSHOTS.get(stored.snapshot)) ??
      (isBackfilling ? 'incremental' : undefined),
  };
}

/**
 * Debezium starts from an empty set by counting the first transaction as done while it is still
 * open, so this set alone does not tell whether that one has been delivered.
 */
export function isFirstEver(gtids: string): boolean {
  return /^(?:[^,:]+:(?:1-)?|\d+-\d+-)1$/.test(gtids);
}

function normaliseGtids(text: string): string | undefined {
  const items = text.replace(/\s/g, '').split(',').filter(Boolean);
  if (items.every((item) => MYSQL_GTIDS.test(item))) return items.join();
  if (!items.every((item) => MARIADB_GTID.test(item))) return undefined;
  // It may list a domain once for each writer, and the last one listed must be the newest.
  return parseMariaDbGtids(items.join())
    .sort((a, b) => Number(a.sequence - b.sequence))
    .map((gtid) => gtid.text)
    .join();
}
