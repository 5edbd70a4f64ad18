import { ABSENT, ROW_HIGH_BITS, type Digest } from './digest.js';

export const SHARDS = 256;
/** Its five words, and its share of the buckets. */
export const ENTRY_BYTES = 24;

const [KEY_HIGH, KEY_LOW, ROW_LOW, ROW_HIGH_AND_TABLE, NEXT_AND_FLAGS] = [0, 1, 2, 3, 4];
const WORDS = 5;
const PAGE_BITS = 9;
const PAGE_ENTRIES = 1 << PAGE_BITS;
const FLAG_BITS = 8;
const FLAG_MASK = (1 << FLAG_BITS) - 1;
const ROW_HIGH_MASK = (1 << ROW_HIGH_BITS) - 1;
/** In place of a table's number. */
const FREE = -1;

/** Entries are numbered from 1, so that 0 ends a chain. */
class Shard {
  readonly pages: Int32Array[] = [];
  buckets = new Int32Array(16);
  count = 0;
  firstFree = 0;
}

/**
 * A hash table of key digests in typed arrays, with a cursor in place of entry objects. When it is
 * full it gives up its last shard, whose keys are left to a later pass, so memory has a fixed limit.
 */
export class KeyTable {
  /** The first shard that it does not cover. */
  end = SHARDS;
  private readonly shards = Array.from({ length: SHARDS }, () => new Shard());
  private sparePages: Int32Array[] = [];
  private start = 0;
  private entries = 0;
  private page: Int32Array = new Int32Array(0);
  private at = 0;

  constructor(private readonly mostEntries: number) {}

  /** Empties it, for the keys from that shard on. */
  restart(start: number): void {
    while (this.end > this.start) this.dropLastShard();
    this.start = start;
    this.end = SHARDS;
  }

  /** Moves the cursor to the key's entry, if it has one. */
  find({ high, low }: Digest): boolean {
    const shard = this.shards[high >>> 24]!;
    for (let entry = shard.buckets[low & (shard.buckets.length - 1)]!; entry !== 0;) {
      this.moveTo(shard, entry);
      const { page, at } = this;
      if (page[at + KEY_LOW] === low && page[at + KEY_HIGH] === high) return true;
      entry = this.next;
    }
    return false;
  }

  /** For a key that has no entry. Moves the cursor to its new one, unless another pass has the key. */
  add({ high, low }: Digest, table: number): boolean {
    const index = high >>> 24;
    if (index < this.start || index >= this.end) return false;
    while (this.entries >= this.mostEntries && this.end > this.start + 1) this.dropLastShard();
    if (index >= this.end) return false;
    const shard = this.shards[index]!;
    if (shard.count >= shard.buckets.length * 2) this.rehash(shard);
    const entry = this.allocate(shard);
    this.page[this.at + KEY_HIGH] = high;
    this.page[this.at + KEY_LOW] = low;
    this.set(table, ABSENT);
    this.flags = 0;
    this.link(shard, entry);
    return true;
  }

  /** For a key that has an entry. */
  remove({ high, low }: Digest): void {
    const shard = this.shards[high >>> 24]!;
    const bucket = low & (shard.buckets.length - 1);
    let entry = shard.buckets[bucket]!;
    shard.buckets[bucket] = 0;
    for (let next; entry !== 0; entry = next) {
      this.moveTo(shard, entry);
      ({ next } = this);
      if (this.page[this.at + KEY_LOW] !== low || this.page[this.at + KEY_HIGH] !== high) {
        this.link(shard, entry);
        continue;
      }
      this.set(FREE, ABSENT);
      this.next = shard.firstFree;
      shard.firstFree = entry;
    }
  }

  /** Moves the cursor to each entry in turn. */
  forEach(visit: () => void): void {
    for (const shard of this.shards) {
      for (let entry = 1; entry <= shard.count; entry++) {
        this.moveTo(shard, entry);
        if (this.table !== FREE) visit();
      }
    }
  }

  get table(): number {
    return this.page[this.at + ROW_HIGH_AND_TABLE]! >> ROW_HIGH_BITS;
  }

  get row(): number {
    const high = this.page[this.at + ROW_HIGH_AND_TABLE]! & ROW_HIGH_MASK;
    return high * 2 ** 32 + (this.page[this.at + ROW_LOW]! >>> 0);
  }

  set(table: number, row: number): void {
    this.page[this.at + ROW_LOW] = row | 0;
    this.page[this.at + ROW_HIGH_AND_TABLE] = (table << ROW_HIGH_BITS) | (row / 2 ** 32);
  }

  get flags(): number {
    return this.page[this.at + NEXT_AND_FLAGS]! & FLAG_MASK;
  }

  set flags(flags: number) {
    this.page[this.at + NEXT_AND_FLAGS] = (this.next << FLAG_BITS) | flags;
  }

  private get next(): number {
    return this.page[this.at + NEXT_AND_FLAGS]! >>> FLAG_BITS;
  }

  private set next(entry: number) {
    this.page[this.at + NEXT_AND_FLAGS] = (entry << FLAG_BITS) | this.flags;
  }

  private moveTo({ pages }: Shard, entry: number): void {
    this.page = pages[(entry - 1) >> PAGE_BITS]!;
    this.at = ((entry - 1) & (PAGE_ENTRIES - 1)) * WORDS;
  }

  private allocate(shard: Shard): number {
    const reused = shard.firstFree;
    if (reused === 0) {
      if (shard.count++ % PAGE_ENTRIES === 0) {
        shard.pages.push(this.sparePages.pop() ?? new Int32Array(PAGE_ENTRIES * WORDS));
      }
      this.entries++;
    }
    this.moveTo(shard, reused || shard.count);
    if (reused !== 0) shard.firstFree = this.next;
    return reused || shard.count;
  }

  private link({ buckets }: Shard, entry: number): void {
    const bucket = this.page[this.at + KEY_LOW]! & (buckets.length - 1);
    this.next = buckets[bucket]!;
    buckets[bucket] = entry;
  }

  private rehash(shard: Shard): void {
    shard.buckets = new Int32Array(shard.buckets.length * 2);
    for (let entry = 1; entry <= shard.count; entry++) {
      this.moveTo(shard, entry);
      if (this.table !== FREE) this.link(shard, entry);
    }
  }

  private dropLastShard(): void {
    const { pages, count } = this.shards[--this.end]!;
    this.sparePages = this.sparePages.concat(pages);
    this.entries -= count;
    this.shards[this.end] = new Shard();
  }
}
