// One comparison under live writes. The tables are read, and brought up to one position by the
// stream. Once the gateway is past that, the copy must hold each row as of that position or as a
// later change left it, and the stream says what those were. No row has to stand still.
import { FatalError, messageOf } from '../errors.js';
import type { Logger } from '../monitor/logger.js';
import type { Audit } from '../source/audit.js';
import type { Checkpoint } from '../state/store.js';
import { Obstacle, type CopiedRow, type Copy, type View } from './copies/copy.js';
import type { DeliveryWatch } from './delivery-watch.js';
import type { Destination } from './destination.js';
import type { OnEffect, RecordPath } from './record-path.js';
import { noCounts, type Counts, type Tally } from './tally/tally.js';

const SHARED_KEY =
  'Two of its rows are sent under one key, so that each replaces the other in the copy.';

interface PassParts {
  readonly audit: Audit;
  readonly copy: Copy;
  readonly watch: DeliveryWatch;
  readonly path: RecordPath;
  readonly tally: Tally;
  readonly destinations: readonly Destination[];
  readonly log: Logger;
}

export class Pass {
  /** The copy as it was judged. */
  readonly views = new Map<Destination, View>();
  /** How far the stream has been read. */
  cursor: Checkpoint;

  /** From the checkpoint on, the stream has every change that the rows may lack. */
  constructor(
    readonly parts: PassParts,
    readonly start: Checkpoint,
  ) {
    this.cursor = start;
  }

  get open(): Destination[] {
    return this.parts.destinations.filter(({ isOpen }) => isOpen);
  }

  /** By the numbers of the tables. */
  async compare(): Promise<Map<number, Counts>> {
    const { copy, watch, path, tally, log } = this.parts;
    log.info('Reading the tables.');
    await this.readTables();
    await this.follow(({ key, row }, { number }) => tally.replace(key, number, row));
    await watch.untilPast(this.cursor.position, ({ records }) =>
      records.some((record) => path.concerns(record)),
    );

    log.info('Reading the copy.');
    await copy.freeze().catch(failReading);
    for (const destination of this.open) {
      await this.attempt(destination, async () => {
        this.views.set(destination, await destination.target.view());
      });
    }
    await this.allowLaterChanges();
    for (const destination of this.open) {
      await this.fold(destination, this.views.get(destination)!.rows());
    }
    return (await this.recheck(tally.count())) ?? tally.count();
  }

  /** Reads the stream on, to all that the gateway can have sent by now. */
  async follow(onEffect: OnEffect): Promise<void> {
    const { audit, path } = this.parts;
    for await (const batch of audit.changes(this.cursor, await audit.now())) {
      await path.digest(batch, onEffect);
      this.cursor = batch.checkpoint;
    }
  }

  /** A destination that cannot be read does not stop the others. */
  async attempt(destination: Destination, read: () => Promise<void>): Promise<void> {
    try {
      await read();
    } catch (error) {
      destination.obstacle =
        error instanceof Obstacle ? error.message : `Cannot read the copy: ${messageOf(error)}`;
    }
  }

  private async readTables(): Promise<void> {
    const { audit, path, tally } = this.parts;
    const names = this.open.flatMap(({ tables }) => tables);
    const expect: OnEffect = ({ key, row }, { number }) => {
      if (!tally.expect(key, number, row)) throw new Obstacle(SHARED_KEY);
    };
    for await (const batch of audit.rows(this.start, names)) {
      await path.digest(batch, expect);
      if (batch.records.length > 0 && !this.parts.destinations.some(({ isOpen }) => isOpen)) break;
    }
  }

  private allowLaterChanges(): Promise<void> {
    return this.follow(({ key, row }, { number }) => this.parts.tally.allow(key, number, row));
  }

  private fold(destination: Destination, runs: AsyncIterable<readonly CopiedRow[]>): Promise<void> {
    const { tally } = this.parts;
    const { number } = destination.members[0]!;
    return this.attempt(destination, async () => {
      for await (const rows of runs) for (const row of rows) tally.see(row, number);
    });
  }

  /**
   * Compaction may have removed a message while it was being read, for one past the view's end.
   * Returns the counts if they stand.
   */
  private async recheck(counts: Map<number, Counts>): Promise<typeof counts | undefined> {
    const additions = new Map<Destination, AsyncIterable<readonly CopiedRow[]>>();
    for (const destination of this.open) {
      const { missing, stale, surplus } = countsOf(destination, counts);
      if (missing + stale + surplus === 0) continue;
      await this.attempt(destination, async () => {
        const later = await this.views.get(destination)!.extend?.();
        if (!later) return;
        this.views.set(destination, later.view);
        additions.set(destination, later.added);
      });
    }
    if (additions.size === 0) return counts;
    await this.allowLaterChanges();
    for (const [destination, added] of additions) await this.fold(destination, added);
    return undefined;
  }
}

export function failReading(cause: unknown): never {
  throw new FatalError(`Cannot read the copy: ${messageOf(cause)}`, undefined, { cause });
}

export function countsOf({ members }: Destination, all: ReadonlyMap<number, Counts>): Counts {
  const sum = noCounts();
  for (const { number } of members) addCounts(sum, all.get(number) ?? noCounts());
  return sum;
}

export function addCounts(sum: Counts, more: Counts): void {
  for (const name of Object.keys(sum) as (keyof Counts)[]) sum[name] += more[name];
}
