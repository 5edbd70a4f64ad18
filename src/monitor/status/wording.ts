// How the page and the terminal put a status into words. It runs in a browser too.
import type { ChangeCounts, SnapshotStatus, State, TableSnapshot, TableStatus } from './status.js';

export const UNKNOWN = '–';

export type Tone = 'good' | 'busy' | 'idle' | 'bad';

export const STATES: Readonly<Record<State, { title: string; tone: Tone }>> = {
  starting: { title: 'Starting', tone: 'busy' },
  standby: { title: 'Standby', tone: 'idle' },
  snapshotting: { title: 'Taking a snapshot', tone: 'busy' },
  streaming: { title: 'Streaming', tone: 'good' },
  'source-down': { title: 'Database down', tone: 'bad' },
  'sink-down': { title: 'Sink down', tone: 'bad' },
  stalled: { title: 'Stalled', tone: 'bad' },
  stopping: { title: 'Stopping', tone: 'idle' },
};

const WHOLE = new Intl.NumberFormat('en', { maximumFractionDigits: 0 });
const COMPACT = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });

export function count(value: number): string {
  return WHOLE.format(value);
}

/** Such as `12.3K`. */
export function compact(value: number): string {
  return COMPACT.format(Math.round(value * 100) / 100);
}

export function plural(value: number, noun: string): string {
  return `${count(value)} ${noun}${value === 1 ? '' : 's'}`;
}

export function bytes(value: number | null): string {
  if (value === null) return UNKNOWN;
  const units = ['B', 'kB', 'MB', 'GB', 'TB'];
  const rounded = Number(value.toPrecision(3));
  const power = Math.min(Math.floor(Math.log10(Math.max(rounded, 1)) / 3), units.length - 1);
  return `${rounded / 1000 ** power} ${units[power]}`;
}

export function duration(seconds: number | null): string {
  if (seconds === null) return UNKNOWN;
  if (seconds === 0) return '0 s';
  if (seconds < 0.9995) return `${Number((seconds * 1000).toFixed(seconds < 0.01 ? 1 : 0))} ms`;
  if (seconds < 10) return `${Number(seconds.toFixed(1))} s`;
  const whole = Math.floor(seconds);
  const pair = (size: number, unit: string, partSize: number, partUnit: string): string => {
    const part = Math.floor((whole % size) / partSize);
    return `${Math.floor(whole / size)} ${unit}${part ? ` ${part} ${partUnit}` : ''}`;
  };
  if (whole < 60) return `${whole} s`;
  if (whole < 3600) return pair(60, 'min', 1, 's');
  return whole < 86_400 ? pair(3600, 'h', 60, 'min') : pair(86_400, 'd', 3600, 'h');
}

export function ago(at: number | null, now: number): string {
  if (at === null) return UNKNOWN;
  const seconds = Math.floor((now - at) / 1000);
  const inLargestUnit = duration(seconds).split(' ', 2).join(' ');
  return seconds < 2 ? 'just now' : `${inLargestUnit} ago`;
}

export function totalOf(changes: Readonly<ChangeCounts>): number {
  return changes.create + changes.update + changes.delete + changes.truncate + changes.read;
}

/** The total is the server's estimate, so the end is never promised. Without one, tables count. */
export function percentOf(snapshot: SnapshotStatus | TableSnapshot): number {
  const { rows, estimatedRows } = snapshot;
  const ofTables = 'tables' in snapshot ? snapshot.tablesDone / snapshot.tables : 0;
  const share = estimatedRows === null ? ofTables : rows / Math.max(estimatedRows, 1);
  return Math.min(Math.floor(share * 100), 99);
}

export function titleOf(snapshot: SnapshotStatus): string {
  const name = snapshot.kind === 'initial' ? 'Snapshot' : 'Incremental snapshot';
  return snapshot.estimatedRows === null ? name : `${name}: ${percentOf(snapshot)}%`;
}

export function describeSnapshot(snapshot: SnapshotStatus): string {
  const { tables, tablesDone, rows, estimatedRows, isPaused } = snapshot;
  const total =
    estimatedRows !== null && estimatedRows > rows ? ` of about ${count(estimatedRows)}` : '';
  const progress = `${count(rows)}${total} rows, ${count(tablesDone)} of ${plural(tables, 'table')} done`;
  return isPaused ? `${progress}; paused` : progress;
}

export function describeTableState({ snapshot, dropped }: TableStatus): string {
  if (dropped) return 'dropped';
  if (snapshot?.state !== 'reading') return snapshot?.state ?? '';
  return snapshot.estimatedRows === null ? 'reading' : `${percentOf(snapshot)}%`;
}

/** The table that is being read, then the busiest. */
export function byInterest(a: TableStatus, b: TableStatus): number {
  const isRead = ({ snapshot }: TableStatus): number => Number(snapshot?.state === 'reading');
  return isRead(b) - isRead(a) || totalOf(b.changes) - totalOf(a.changes);
}
