import type { Logger } from '../monitor/logger.js';
import type { Audit } from '../source/audit.js';
import type { Checkpoint, StateStore } from '../state/store.js';
import type { Transform } from '../transforms/transform.js';
import type { Copy } from './copies/copy.js';
import { loadSaved, type DeliveryWatch } from './delivery-watch.js';
import { planDestinations, type Destination, type Outcome } from './destination.js';
import { SHARDS, type KeyTable } from './tally/key-table.js';
import { Naming } from './naming.js';
import { addCounts, countsOf, failReading, Pass } from './pass.js';
import { RecordPath } from './record-path.js';
import type { Repair } from './repair/repair.js';
import { Tally, type Counts } from './tally/tally.js';

const MOST_ROUNDS = 3;
const KEEPS_CHANGING = `DDL or a truncate changed it during each of ${MOST_ROUNDS} attempts, or its columns are not those that the gateway knows.`;
const LOADING = 'A snapshot or backfill of it is under way; verify again when that is over.';

export interface ComparisonParts {
  readonly audit: Audit;
  readonly copy: Copy;
  readonly transform: Transform | undefined;
  readonly store: StateStore;
  readonly watch: DeliveryWatch;
  readonly keys: KeyTable;
  /** How many keys to name of each kind of difference. */
  readonly mostKeys: number;
  readonly log: Logger;
}

/** Compares tables with one sink's copy. With `repair`, what differs is sent as it is found. */
export async function compare(
  parts: ComparisonParts,
  tables: readonly string[],
  repair?: Repair,
): Promise<Outcome[]> {
  const { audit, transform, copy, log } = parts;
  const outcomes: Outcome[] = [];
  for (let round = 1, wanted = tables; wanted.length > 0; round++) {
    // A gateway that is stopped or far behind shows now, rather than after the tables are read.
    const start = await catchUp(parts, wanted);
    const listings = await audit.tables(start);
    const destinations = await planDestinations(listings, new Set(wanted), transform, copy);
    const listed = new Set(listings.map(({ name }) => name));
    for (const name of wanted) if (!listed.has(name)) log.warn(`${name} has been dropped.`);
    for (const destination of destinations) {
      if (!destination.tables.some((name) => audit.isLoading(start, name))) continue;
      destination.obstacle ??= LOADING;
    }
    await compareInPasses(parts, destinations, start, repair);

    const again = destinations.filter(({ isDisturbed }) => isDisturbed && round < MOST_ROUNDS);
    for (const destination of destinations) {
      if (destination.isDisturbed) destination.obstacle = KEEPS_CHANGING;
      if (!again.includes(destination)) outcomes.push(destination);
    }
    wanted = again.flatMap((destination) => destination.tables);
    if (wanted.length > 0)
      log.info(`Comparing ${wanted.join(', ')} again, after DDL or a truncate.`);
  }
  return outcomes;
}

async function catchUp(
  { audit, store, watch }: ComparisonParts,
  tables: readonly string[],
): Promise<Checkpoint> {
  const saved = await loadSaved(store);
  const streamed = new Set<string | null>(tables.filter((name) => !audit.isLoading(saved, name)));
  if (streamed.size === 0) return saved;
  return watch.untilPast(
    await audit.now(),
    ({ records, altered = [] }) =>
      records.some(({ origin }) => streamed.has(origin.table)) ||
      altered.some((name) => streamed.has(name)),
  );
}

/** One pass, unless there are more keys than fit in memory. */
async function compareInPasses(
  parts: ComparisonParts,
  destinations: readonly Destination[],
  start: Checkpoint,
  repair: Repair | undefined,
): Promise<void> {
  const { audit, copy, watch, transform, keys, log } = parts;
  const path = new RecordPath(destinations, transform);
  for (let shard = 0, from = start; shard < SHARDS; shard = keys.end) {
    if (!destinations.some(({ isOpen }) => isOpen)) break;
    if (shard > 0) log.info(`${Math.floor((shard * 100) / SHARDS)}% of the keys are compared.`);
    keys.restart(shard);
    const pass = new Pass(
      { audit, copy, watch, path, tally: new Tally(keys), destinations, log },
      from,
    );
    await conclude(pass, await pass.compare(), parts, repair);
    from = pass.cursor;
  }
  await repair?.finish();
}

async function conclude(
  pass: Pass,
  counts: ReadonlyMap<number, Counts>,
  { copy, mostKeys }: ComparisonParts,
  repair: Repair | undefined,
): Promise<void> {
  const namings: Naming[] = [];
  for (const destination of pass.open) {
    const found = countsOf(destination, counts);
    await pass.attempt(destination, async () => {
      if (found.missing === 0 || !(await pass.views.get(destination)!.hasLostRows())) return;
      destination.expired += found.missing;
      found.missing = 0;
    });
    addCounts(destination.counts, found);
    namings.push(new Naming(pass, destination, found, mostKeys));
  }
  // Deletes come first: in a target that ignores case, a surplus key may equal a missing one.
  for (const naming of namings) {
    await (repair ? repair.sendDeletes(pass, naming) : drain(naming.surplus(false)));
  }
  await copy.release().catch(failReading);
  for (const naming of namings) {
    await (repair ? repair.sendRows(naming) : drain(naming.wrongRows(false)));
  }
}

async function drain(items: AsyncIterator<unknown>): Promise<void> {
  while (!(await items.next()).done);
}
