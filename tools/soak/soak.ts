import path from 'node:path';
import { captureProperties } from '../gateway.js';
import type { Properties } from '../support/properties.js';
import { until } from '../support/until.js';
import { type Allowances, Audit, type Envelope } from './audit.js';
import type { Broker } from './brokers/broker.js';
import { BROKERS, type SinkName } from './brokers/index.js';
import { Chaos } from './chaos.js';
import { Databases } from './databases.js';
import { faultsOn } from './faults.js';
import { trendsOf } from './flatness.js';
import { Gateways } from './gateways.js';
import type { Logbook } from './logbook.js';
import { Migrations } from './migrations.js';
import { PATIENCE } from './patience.js';
import { Random } from './random.js';
import { createStateDisk } from './state-disk.js';
import { CREATE_TABLES, DATABASE, FINISH, TABLES, topicOf } from './tables.js';
import type { JournalEntry, Row } from './tables.js';
import { write } from './writer.js';

export interface SoakOptions {
  sink: SinkName;
  minutes: number;
  seed: number;
  /** Changes a second. */
  rate: number;
  exactlyOnce?: boolean;
}

const WRITERS = 3;
const FLATNESS_NEEDS = { minutes: 5, samples: 8 };
const MOST_PEAK_MB = 200;
const PROBLEMS_SHOWN = 10;

const PROPERTIES: Properties = {
  'debezium.api.enabled': true,
  'debezium.source.database.include.list': DATABASE,
  // Short enough for a fault to outlast them.
  'debezium.source.connect.keep.alive.interval.ms': 4000,
  'debezium.source.connect.timeout.ms': 8000,
  // Slow enough for a fault to strike in the middle of a backfill.
  'debezium.source.incremental.snapshot.chunk.size': 50,
  'tailrace.snapshot.max.rows.per.second': 500,
};

const EXACTLY_ONCE: Properties = {
  'tailrace.delivery': 'exactly-once',
  'debezium.source.offset.storage': 'org.apache.kafka.connect.storage.KafkaOffsetBackingStore',
  'debezium.source.offset.storage.topic': 'offsets',
};

/** Returns the figures of the run. Its problems are in the logbook. */
export async function soak(options: SoakOptions, logbook: Logbook): Promise<string[]> {
  const { sink, minutes, seed, rate, exactlyOnce } = options;
  const [databases, broker, disk] = await Promise.all([
    Databases.start(),
    BROKERS[sink]().then(({ start }) => start()),
    exactlyOnce ? undefined : createStateDisk(),
  ]);
  if (disk) logbook.note(`The state is in ${disk.kind}`);
  for (const table of [...TABLES, FINISH]) await broker.createTopic?.(topicOf(table));
  await databases.primary.sql(CREATE_TABLES);
  await databases.untilReplicated();

  const properties = {
    ...captureProperties(databases.primary.proxy),
    ...PROPERTIES,
    ...broker.properties,
    'debezium.source.database.hostname': databases.hostnames,
    'debezium.source.offset.storage.file.filename': disk && path.join(disk.dir, 'offsets.dat'),
    ...(exactlyOnce && EXACTLY_ONCE),
  };
  const gateways = new Gateways(properties, exactlyOnce ? 2 : 1, logbook);
  await gateways.untilRecovered();

  const chaos = new Chaos(options, databases, gateways, logbook);
  const migrations = new Migrations(databases, gateways, new Random(seed, 'migrations'));
  const calm = new AbortController();
  await Promise.all([
    chaos.run(faultsOn({ databases, broker, disk })).then(() => calm.abort()),
    migrations.run(Math.min(1000 + minutes * 2000, 15_000), calm.signal),
    ...Array.from({ length: WRITERS }, (_, index) =>
      write(databases, new Random(seed, `writer ${index}`), rate / WRITERS, calm.signal),
    ),
  ]);
  await drain(databases, gateways);

  logbook.note('Reading the copy back');
  const allowances = { ...broker, crashes: exactlyOnce ? [] : gateways.crashes };
  const audits: Audit[] = [];
  for (const table of TABLES) {
    const added = migrations.added.flatMap((step) => (step.table === table ? step.column : []));
    const audit = await auditTable(table, added, databases, broker, allowances);
    const { length } = audit.problems;
    for (const text of audit.problems.slice(0, PROBLEMS_SHOWN)) logbook.problem(`${table} ${text}`);
    if (length > PROBLEMS_SHOWN) logbook.note(`${table} has ${length} problems in all`);
    audits.push(audit);
  }
  const total = (name: keyof Audit['counts']) =>
    audits.reduce((sum, { counts }) => sum + counts[name], 0);
  return [
    `${chaos.struck} faults`,
    `${gateways.crashes.length} crashes`,
    `${total('changes')} changes`,
    `${total('repeats')} repeats`,
    `${migrations.statements} ALTERs`,
    `${migrations.added.length} backfills`,
    `${total('reads')} rows read`,
    ...(minutes >= FLATNESS_NEEDS.minutes ? judgeFlatness(chaos, logbook) : []),
  ];
}

async function drain(databases: Databases, gateways: Gateways): Promise<void> {
  await databases.primary.sql(`INSERT INTO ${FINISH} VALUES (1)`, DATABASE);
  const isDelivered = async () => {
    const metric = await (await gateways.findLeader())?.metrics();
    return metric?.('changes_total', `${FINISH}",op="create"`);
  };
  await until('the last row to be delivered', isDelivered, PATIENCE);
  await gateways.untilBackfilled();
  await gateways.stop();
}

async function auditTable(
  table: string,
  added: string[],
  { primary }: Databases,
  broker: Broker,
  allowances: Allowances,
): Promise<Audit> {
  const journal = await primary.sql<JournalEntry[]>(`SELECT * FROM journal.${table} ORDER BY n`);
  const audit = new Audit(journal, added, allowances);
  await broker.read(topicOf(table), (key, value) => {
    if (value) audit.record(JSON.parse(value) as Envelope);
    else audit.tombstone((JSON.parse(key) as Row).id);
  });
  audit.finish(await primary.sql<Row[]>(`SELECT * FROM ${table}`, DATABASE));
  return audit;
}

function judgeFlatness({ usage }: Chaos, logbook: Logbook): string[] {
  const [samples = []] = [...usage.values()].sort((a, b) => b.length - a.length);
  if (samples.length < FLATNESS_NEEDS.samples) {
    logbook.problem(`No process outlived more than ${samples.length} faults: too few to judge`);
  }
  const peakMb = Math.round(samples.at(-1)?.peakMb ?? NaN);
  if (peakMb > MOST_PEAK_MB) logbook.problem(`Its memory peaked at ${peakMb} MB`);
  const trends = trendsOf(samples);
  for (const { text, isFlat } of trends) if (!isFlat) logbook.problem(`Not flat: ${text}`);
  return [
    `over ${samples.length} faults of one process`,
    ...trends.map(({ text }) => text),
    `peak MB ${peakMb}`,
  ];
}
