import { ABSENT, type Digest } from './digest.js';
import type { KeyTable } from './key-table.js';

export type Difference = 'missing' | 'stale' | 'surplus';

export interface Counts extends Record<Difference, number> {
  rows: number;
  /** Keys that changed during the comparison, and were judged by the stream. */
  inFlight: number;
}

export interface StoredRow {
  readonly key: Digest;
  /** As a row of that table; ABSENT for a deletion. */
  digestAs(table: number): number;
}

/** The copy has a row under the key. */
const STORED = 1;
/** That row is one that the copy may have. */
const MATCHES = 2;
const MAY_BE_ABSENT = 4;
const IN_FLIGHT = 8;
/** It has changed since the row that is expected. */
const MOVED_ON = 16;
const LISTED = 32;
/** No key, but one later version of a key's row. */
const VERSION = 64;

/** For each key: what the copy must hold, what else it may hold by now, and what it does hold. */
export class Tally {
  constructor(private readonly keys: KeyTable) {}

  /** A row from a table. Returns false if another has the same key. */
  expect(key: Digest, table: number, row: number): boolean {
    const { keys } = this;
    if (keys.find(key)) return false;
    if (keys.add(key, table)) keys.set(table, row);
    return true;
  }

  /** A change that the gateway will have delivered before the copy is read. */
  replace(key: Digest, table: number, row: number): void {
    const { keys } = this;
    if (!keys.find(key) && !keys.add(key, table)) return;
    keys.set(table, row);
    keys.flags |= IN_FLIGHT;
  }

  /** A change that the gateway may or may not have delivered by then. */
  allow(key: Digest, table: number, row: number): void {
    const { keys } = this;
    if (!keys.find(key) && !keys.add(key, table)) return;
    keys.flags |= IN_FLIGHT | MOVED_ON | (row === ABSENT ? MAY_BE_ABSENT : 0);
    const version = versionOf(key, row);
    if (row !== ABSENT && !keys.find(version) && keys.add(version, table)) keys.flags = VERSION;
  }

  /** A change after the verdict, which only a repair has to know of. */
  touch(key: Digest): void {
    if (this.keys.find(key)) this.keys.flags |= MOVED_ON;
  }

  hasMovedOn(key: Digest): boolean {
    return !this.keys.find(key) || (this.keys.flags & MOVED_ON) !== 0;
  }

  /** What the copy holds; a later call for the key prevails. `table` is for a key that none has. */
  see(stored: StoredRow, table: number): void {
    const { keys } = this;
    const { key } = stored;
    if (!keys.find(key)) {
      if (stored.digestAs(table) !== ABSENT && keys.add(key, table)) keys.flags = STORED;
      return;
    }
    const row = stored.digestAs(keys.table);
    let flags = keys.flags & ~(STORED | MATCHES);
    if (row === ABSENT && keys.row === ABSENT && flags === 0) return keys.remove(key);
    if (row !== ABSENT) flags |= row === keys.row ? STORED | MATCHES : STORED;
    keys.flags = flags;
    const mayBeLater = (flags & (STORED | MATCHES | MOVED_ON)) === (STORED | MOVED_ON);
    if (mayBeLater && keys.find(versionOf(key, row)) && keys.find(key)) keys.flags |= MATCHES;
  }

  /** By the number of each table. */
  count(): Map<number, Counts> {
    const { keys } = this;
    const all = new Map<number, Counts>();
    keys.forEach(() => {
      if (keys.flags & VERSION) return;
      let counts = all.get(keys.table);
      if (!counts) all.set(keys.table, (counts = noCounts()));
      const difference = this.difference();
      if (difference) counts[difference]++;
      else if (keys.flags & IN_FLIGHT) counts.inFlight++;
      if (keys.row !== ABSENT) counts.rows++;
    });
    return all;
  }

  /** Answers only once for a key, and only with one of the wanted differences. */
  claim(key: Digest, wanted: readonly Difference[]): Difference | undefined {
    const { keys } = this;
    if (!keys.find(key) || keys.flags & LISTED) return undefined;
    const difference = this.difference();
    if (!difference || !wanted.includes(difference)) return undefined;
    keys.flags |= LISTED;
    return difference;
  }

  private difference(): Difference | undefined {
    const { flags, row } = this.keys;
    if (flags & MATCHES) return undefined;
    if (flags & STORED) return row === ABSENT ? 'surplus' : 'stale';
    return row === ABSENT || flags & MAY_BE_ABSENT ? undefined : 'missing';
  }
}

export function noCounts(): Counts {
  return { rows: 0, inFlight: 0, missing: 0, stale: 0, surplus: 0 };
}

/** In the key's own shard, which the top byte chooses. */
function versionOf({ high, low }: Digest, row: number): Digest {
  return { high: high ^ (row / 2 ** 32), low: low ^ row };
}
