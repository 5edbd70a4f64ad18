import { closest } from 'fastest-levenshtein';
import type { ReadBack } from '../engine/read-back.js';
import { FatalError, messageOf } from '../errors.js';
import { neutralise } from '../monitor/readable.js';
import { plural } from '../monitor/status/wording.js';
import type { Audit } from '../source/audit.js';
import { compare, type ComparisonParts } from '../verify/comparison.js';
import { Obstacle, type Copy } from '../verify/copies/copy.js';
import { DeliveryWatch, loadSaved } from '../verify/delivery-watch.js';
import type { Outcome } from '../verify/destination.js';
import { ENTRY_BYTES, KeyTable } from '../verify/tally/key-table.js';
import { Repair } from '../verify/repair/repair.js';
import { describeOutcome, summarise, verdictOf } from '../verify/report.js';
import { TableCopy } from '../verify/copies/table-copy.js';
import { TopicCopy } from '../verify/copies/topic-copy.js';
import { tuneRuntime } from './runtime.js';
import { reachGateway, type RunningGateway } from './running-gateway.js';
import type { ConfiguredSink } from './wiring/sinks.js';
import { tableName } from './snapshot/request.js';
import type { Gateway } from './wiring/with-gateway.js';

/** Any command that fails exits with 1, and so does one that could not verify everything. */
const [NOT_VERIFIED, DIFFERS] = [1, 2];
const MEGABYTE = 1 << 20;
/** Ten million keys, and some to spare. */
const USUAL_KEY_MB = 235;
const LEAST_KEY_MB = 16;
/** The rest of this process, and a gateway in the same container. */
const OTHER_MB = 400;

export interface VerifyOptions {
  readonly repair?: true;
  readonly sink?: string;
  readonly keys: string;
  readonly wait: string;
  readonly memory?: string;
}

type Print = (...lines: string[]) => void;

export async function verify(
  gateway: Gateway,
  named: readonly string[],
  options: VerifyOptions,
): Promise<void> {
  tuneRuntime();
  const { source, store, transform, log } = gateway;
  const mostKeys = wholeNumber('--keys', options.keys);
  const waitMs = wholeNumber('--wait', options.wait) * 1000;
  const mostEntries = (megabytesForKeys(options.memory) * MEGABYTE) / ENTRY_BYTES;
  const sinks = chooseSinks(gateway, options.sink);
  if (gateway.delivery?.guarantee === 'at-most-once') {
    throw new FatalError(
      'With tailrace.delivery=at-most-once the saved position runs ahead of delivery, so a lost row cannot be told from one in flight.',
    );
  }
  // A reader that leaves early, as `head` does, is no fault of ours.
  process.stdout.on('error', () => {});
  const print: Print = (...lines) => {
    for (const line of lines) process.stdout.write(`${neutralise(gateway.redact(line))}\n`);
  };

  const running = options.repair && (await reachGateway(gateway));
  if (running && !running.isLeader) {
    throw new FatalError(
      'The gateway here is a standby, or is still starting.',
      'Repair where the leader runs.',
    );
  }
  const saved = await loadSaved(store);
  const audit = await (await source.auditing()).connect(saved);
  try {
    const captured = (await audit.tables(saved)).map(({ name }) => name);
    const tables = chooseTables(captured, named.map(tableName));
    const { saveIntervalMs } = gateway.options;
    const watch = new DeliveryWatch(store, audit, { waitMs, saveIntervalMs });
    const parts = {
      audit,
      transform,
      store,
      watch,
      keys: new KeyTable(mostEntries),
      mostKeys,
      log,
    };
    const verdicts = [];
    for (const sink of sinks) {
      if (sinks.length > 1) print(`Sink ${sink.name}:`);
      const outcomes = await withCopy(gateway, sink, audit, (copy) =>
        verifyCopy({ ...parts, copy }, tables, running, print),
      );
      if (typeof outcomes === 'string') print(`not verified  ${outcomes}`);
      verdicts.push(...(typeof outcomes === 'string' ? ['not verified'] : outcomes.map(verdictOf)));
    }
    if (verdicts.includes('not verified') || verdicts.length === 0) process.exitCode = NOT_VERIFIED;
    if (verdicts.includes('differs')) process.exitCode = DIFFERS;
  } finally {
    audit.close();
    await new Promise((flushed) => process.stdout.write('', flushed));
  }
}

async function verifyCopy(
  parts: ComparisonParts,
  tables: readonly string[],
  running: RunningGateway | undefined,
  print: Print,
): Promise<Outcome[]> {
  const show = (outcomes: readonly Outcome[]): void => {
    for (const outcome of outcomes) print(...describeOutcome(outcome, parts.copy.noun));
  };
  const repair = running && new Repair(running, parts.watch, parts.transform);
  let outcomes = await compare(parts, tables, repair);
  show(outcomes);
  const damaged = outcomes.filter((outcome) => verdictOf(outcome) === 'differs');
  if (repair && damaged.length > 0) {
    print('', ...describeRepair(repair), 'Comparing again:');
    const again = await compare(
      parts,
      damaged.flatMap((outcome) => outcome.tables),
    );
    show(again);
    outcomes = [...outcomes.filter((outcome) => !damaged.includes(outcome)), ...again];
  }
  print('', summarise(outcomes));
  return outcomes;
}

function describeRepair({ rows, deletes, reloaded, unaddressable }: Repair): string[] {
  const sent = [
    plural(rows, 'row'),
    plural(deletes, 'delete'),
    ...[...reloaded].map((table) => `all of ${table}`),
  ];
  const left = `No delete can be made for ${plural(unaddressable, 'surplus key')} that the table's own key does not map to; remove such rows by hand.`;
  return [`The gateway has sent ${sent.join(', ')}.`, ...(unaddressable > 0 ? [left] : [])];
}

/** Gives the reason instead, if the sink has no copy that can be read. */
async function withCopy<T>(
  { converters }: Gateway,
  { name, readBack }: ConfiguredSink,
  audit: Audit,
  use: (copy: Copy) => Promise<T>,
): Promise<T | string> {
  if (!readBack) return `The ${name} sink cannot be read back; kafka and jdbc can.`;
  let delivered: ReadBack;
  try {
    delivered = await readBack();
  } catch (error) {
    return `Cannot read the ${name} sink: ${messageOf(error)}`;
  }
  try {
    return await use(
      delivered.holds === 'topics'
        ? new TopicCopy(delivered, converters, (one, other) => audit.precedes(one, other))
        : new TableCopy(delivered),
    );
  } catch (error) {
    if (error instanceof Obstacle) return error.message;
    throw error;
  } finally {
    delivered.close();
  }
}

function chooseSinks({ sinks, connections }: Gateway, name: string | undefined): ConfiguredSink[] {
  const all = connections.filter(({ sink }) => sinks.some((each) => each.sink === sink));
  const chosen = all.filter((sink) => name === undefined || sink.name === name);
  if (chosen.length > 0) return chosen;
  const names = all.map((sink) => sink.name).join(' or ');
  throw new FatalError(`The properties have no sink ${name}.`, `Use --sink ${names}.`);
}

function chooseTables(captured: readonly string[], named: readonly string[]): readonly string[] {
  if (captured.length === 0) {
    throw new FatalError('No table is captured.', 'See what `tailrace check` lists.');
  }
  const unknown = named.find((name) => !captured.includes(name));
  if (unknown === undefined) return named.length > 0 ? named : captured;
  throw new FatalError(
    `${unknown} is not a captured table.`,
    `Name each as database.table, such as ${closest(unknown, captured)}.`,
  );
}

/** A container that runs out of memory would take its gateway down too. */
function megabytesForKeys(written: string | undefined): number {
  if (written !== undefined) return Math.max(wholeNumber('--memory', written), 1);
  const limit = (process.constrainedMemory() || Infinity) / MEGABYTE;
  return Math.max(Math.min(limit - OTHER_MB, USUAL_KEY_MB), LEAST_KEY_MB);
}

function wholeNumber(option: string, written: string): number {
  if (/^\d{1,9}$/.test(written)) return Number(written);
  throw new FatalError(`${option} takes a whole number, not ${written}.`);
}
