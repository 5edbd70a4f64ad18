// Asks the running gateway for what a copy lacks. Nothing is sent past it, so all of it is in order
// with the stream: rows go as backfills, and deletes as the repair desk describes.
import { FatalError } from '../../errors.js';
import type { Transform } from '../../transforms/transform.js';
import { backfill, type GatewayClient } from './backfill-request.js';
import type { CopiedRow } from '../copies/copy.js';
import type { DeleteRequest } from './delete-request.js';
import type { DeliveryWatch } from '../delivery-watch.js';
import type { Destination } from '../destination.js';
import { ABSENT, type Digest } from '../tally/digest.js';
import { transformEach } from '../form.js';
import { tokensOf } from '../key-values.js';
import type { Naming } from '../naming.js';
import type { Pass } from '../pass.js';
import { DELETE_PATH, HOLD_PATH, type DeleteAnswer } from './desk.js';

/** In characters: well within the limits of a request and a signal, whatever their script. */
const DELETES_SIZE = 250_000;
const CONDITION_SIZE = 60_000;
/** Past this many rows, one reading of the table costs less than asking for each. */
const MOST_NAMED_ROWS = 100_000;
const MOST_HOLDS = 5;

interface Deletion {
  readonly digest: Digest;
  readonly request: DeleteRequest['deletes'][number];
}

export class Repair {
  rows = 0;
  deletes = 0;
  /** Surplus keys of which no delete can be made. */
  unaddressable = 0;
  /** The tables that are sent whole. */
  readonly reloaded = new Set<string>();
  private readonly toReload = new Set<string>();

  constructor(
    private readonly gateway: GatewayClient,
    private readonly watch: DeliveryWatch,
    private readonly transform: Transform | undefined,
  ) {}

  async sendDeletes(pass: Pass, naming: Naming): Promise<void> {
    const { destination } = naming;
    let [waiting, size]: [Deletion[], number] = [[], 0];
    for await (const rows of naming.surplus(true)) {
      for (const row of rows) {
        const deletion = await this.deletionOf(row, destination);
        const length = deletion ? JSON.stringify(deletion.request).length : Infinity;
        if (!deletion || length > DELETES_SIZE) {
          this.unaddressable++;
          continue;
        }
        if (size + length > DELETES_SIZE) {
          await this.deleteUnlessBack(pass, destination, waiting);
          [waiting, size] = [[], 0];
        }
        waiting.push(deletion);
        size += length;
      }
    }
    if (waiting.length > 0) await this.deleteUnlessBack(pass, destination, waiting);
  }

  async sendRows(naming: Naming): Promise<void> {
    const { counts, destination } = naming;
    const wrong = counts.missing + counts.stale;
    // A condition is saved with the position, and would hold a key that must stay hidden.
    const byKey = wrong <= MOST_NAMED_ROWS && !destination.hasSecretKey;
    if (wrong > 0 && !byKey) for (const table of destination.tables) this.toReload.add(table);
    const conditions = new Map(destination.tables.map((table) => [table, [] as string[]]));
    for await (const rows of naming.wrongRows(byKey)) {
      for (const { table, condition } of byKey ? rows : []) {
        if (condition === undefined) this.toReload.add(table);
        else conditions.get(table)!.push(condition);
      }
    }
    for (const [table, all] of conditions) {
      if (this.toReload.has(table)) continue;
      for (const filter of joined(all)) await this.backfill(table, filter);
      this.rows += all.length;
    }
  }

  /** Whole tables wait for the last pass, so that each is sent once. */
  async finish(): Promise<void> {
    for (const table of this.toReload) {
      await this.backfill(table);
      this.reloaded.add(table);
    }
    this.toReload.clear();
  }

  private async backfill(table: string, filter?: string): Promise<void> {
    await backfill(this.gateway, table, filter);
    await this.watch.untilLoaded(table);
  }

  /** The source's key is a guess, which holds only if its delete comes out under the copy's key. */
  private async deletionOf(
    row: CopiedRow,
    { members, target }: Destination,
  ): Promise<Deletion | undefined> {
    for (const { table, number } of members) {
      const key = row.keyValues(table.keyFields);
      if (!key) continue;
      try {
        const sent = await transformEach(this.transform, table.deletion(key));
        const effects = sent.flatMap((record) => target.effectsOf(record, number));
        const hits = ({ key: { high, low }, row: left }: (typeof effects)[number]): boolean =>
          high === row.key.high && low === row.key.low && left === ABSENT;
        if (effects.length === 0 || !effects.every(hits)) continue;
      } catch {
        // It would fail in the gateway too, and stop capture there.
        continue;
      }
      const request = { table: table.name, key: tokensOf(table.keyFields, key) };
      return { digest: row.key, request };
    }
    return undefined;
  }

  private async deleteUnlessBack(
    pass: Pass,
    destination: Destination,
    deletions: readonly Deletion[],
  ): Promise<void> {
    const { tally } = pass.parts;
    const readOn = (): Promise<void> => pass.follow(({ key }) => tally.touch(key));
    for (let attempt = 1; attempt <= MOST_HOLDS; attempt++) {
      // Beforehand too, so that little is left to read while the stream waits.
      await readOn();
      const { hold } = await this.gateway.post<{ hold: string }>(HOLD_PATH, {});
      await readOn();
      const free = deletions.filter(
        ({ digest }) => destination.isOpen && !tally.hasMovedOn(digest),
      );
      const request: DeleteRequest = { hold, deletes: free.map((each) => each.request) };
      if (!(await this.gateway.post<DeleteAnswer>(DELETE_PATH, request)).delivered) continue;
      this.deletes += free.length;
      return;
    }
    throw new FatalError(
      `The source's log grew faster than it could be read, ${MOST_HOLDS} times, so the deletes were not sent.`,
      'Repair at a quieter time.',
    );
  }
}

function* joined(conditions: readonly string[]): Generator<string> {
  let filter = '';
  for (const condition of conditions) {
    filter += `${filter && ' OR '}(${condition})`;
    if (filter.length < CONDITION_SIZE) continue;
    yield filter;
    filter = '';
  }
  if (filter) yield filter;
}
