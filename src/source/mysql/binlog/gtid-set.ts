import type { ServerTraits } from '../schema/statement.js';

export interface Gtid {
  /** MySQL: the server's UUID, with `:tag` if there is one. MariaDB: `domain-server`. */
  readonly origin: string;
  readonly sequence: bigint;
  readonly text: string;
}

/** The transactions before some point, in the server's own notation. */
export interface GtidSet {
  add(gtid: Gtid): void;
  has(gtid: Gtid): boolean;
  /** Those that are here and not in `other`; empty text if there are none. */
  minus(other: this): string;
  toString(): string;
}

export function parseGtidSet(flavour: ServerTraits['flavour'], text: string): GtidSet {
  return flavour === 'mariadb'
    ? new MariaDbGtids(parseMariaDbGtids(text))
    : new MysqlGtids(itemsOf(text));
}

export function parseMariaDbGtids(list: string): Gtid[] {
  return itemsOf(list).map((text) => {
    const cut = text.lastIndexOf('-');
    return { origin: text.slice(0, cut), sequence: BigInt(text.slice(cut + 1)), text };
  });
}

function itemsOf(list: string): string[] {
  return list
    .replace(/\s/g, '')
    .split(',')
    .filter((item) => item !== '');
}

interface Range {
  first: bigint;
  last: bigint;
}

/** For each origin, sorted ranges that do not touch. */
class MysqlGtids implements GtidSet {
  private readonly ranges = new Map<string, Range[]>();

  constructor(items: readonly string[]) {
    for (const item of items) {
      const [uuid = '', ...parts] = item.toLowerCase().split(':');
      let origin = uuid;
      for (const part of parts) {
        const [first = '', last = first] = part.split('-');
        if (/^\d/.test(part)) this.addRange(origin, BigInt(first), BigInt(last));
        else origin = `${uuid}:${part}`;
      }
    }
  }

  add({ origin, sequence }: Gtid): void {
    const newest = this.ranges.get(origin)?.at(-1);
    if (newest && newest.last + 1n === sequence) newest.last = sequence;
    else this.addRange(origin, sequence, sequence);
  }

  has({ origin, sequence }: Gtid): boolean {
    const ranges = this.ranges.get(origin) ?? [];
    return ranges.some(({ first, last }) => first <= sequence && sequence <= last);
  }

  minus(other: MysqlGtids): string {
    const rest = new MysqlGtids([]);
    for (const [origin, ranges] of this.ranges) {
      for (let { first, last } of ranges) {
        for (const hole of other.ranges.get(origin) ?? []) {
          if (hole.last < first || hole.first > last) continue;
          if (hole.first > first) rest.addRange(origin, first, hole.first - 1n);
          first = hole.last + 1n;
        }
        if (first <= last) rest.addRange(origin, first, last);
      }
    }
    return rest.toString();
  }

  toString(): string {
    const print = ({ first, last }: Range): string =>
      first === last ? `${first}` : `${first}-${last}`;
    return [...this.ranges]
      .map(([origin, ranges]) => `${origin}:${ranges.map(print).join(':')}`)
      .join();
  }

  private addRange(origin: string, first: bigint, last: bigint): void {
    const ranges = this.ranges.get(origin) ?? [];
    const before = ranges.filter((range) => range.last + 1n < first);
    const after = ranges.filter((range) => range.first > last + 1n);
    for (const range of ranges.slice(before.length, ranges.length - after.length)) {
      if (range.first < first) first = range.first;
      if (range.last > last) last = range.last;
    }
    this.ranges.set(origin, [...before, { first, last }, ...after]);
  }
}

/** Each domain is one ordered stream, so its last transaction stands for all of it. */
class MariaDbGtids implements GtidSet {
  private readonly lastOfDomain = new Map<number, Gtid>();

  constructor(gtids: readonly Gtid[]) {
    for (const gtid of gtids) this.add(gtid);
  }

  add(gtid: Gtid): void {
    this.lastOfDomain.set(Number.parseInt(gtid.origin), gtid);
  }

  has({ origin, sequence }: Gtid): boolean {
    return sequence <= (this.lastOfDomain.get(Number.parseInt(origin))?.sequence ?? -1n);
  }

  minus(other: MariaDbGtids): string {
    return [...this.lastOfDomain]
      .filter(
        ([domain, { sequence }]) => sequence > (other.lastOfDomain.get(domain)?.sequence ?? -1n),
      )
      .map(([, { text }]) => text)
      .join();
  }

  toString(): string {
    return [...this.lastOfDomain.values()].map(({ text }) => text).join();
  }
}
