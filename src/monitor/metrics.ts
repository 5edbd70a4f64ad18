// The figures are kept in plain fields, and become Prometheus's metrics only for a scrape.
import { AggregatorRegistry } from 'prom-client';
import type { Monitor } from './monitor.js';
import type { Reply } from './route.js';
import { type Figures, reportFigures } from './status/report.js';
import type { ChangeCounts, SinkStatus, SnapshotStatus } from './status/status.js';
import { LATENCY_BOUNDS, type SinkWatch } from './watch/sink-watch.js';
import { OTHER_TABLES, type Tables } from './watch/tables.js';

interface Series {
  /** The family's name, unless it has parts. */
  readonly metricName?: string;
  readonly labels: Readonly<Record<string, string | number>>;
  readonly value: number;
}

/** Null, for what is not known, leaves the family without a series. */
type Reading = readonly Series[] | number | boolean | null;

const SEND_DURATION = 'tailrace_sink_send_duration_seconds';

export async function metricsReply(monitor: Monitor): Promise<Reply> {
  const figures = await reportFigures(monitor);
  const families = [
    ...roleFamilies(figures),
    ...sourceFamilies(figures, monitor),
    ...snapshotFamilies(figures),
    ...deliveryFamilies(figures, monitor),
    ...processFamilies(figures),
  ];
  const registry = AggregatorRegistry.aggregate([families]);
  registry.setDefaultLabels({ pipeline: figures.pipeline });
  return { status: 200, contentType: registry.contentType, body: await registry.metrics() };
}

function roleFamilies({ version, isLeader, isReady, isLive }: Figures) {
  return [
    family('tailrace_build_info', 'Always 1, with the version as a label.', [
      { labels: { version }, value: 1 },
    ]),
    family('tailrace_leader', '1 on the replica that captures, 0 on a standby.', isLeader),
    family('tailrace_ready', 'Whether the readiness check passes.', isReady),
    family('tailrace_live', 'Whether the liveness check passes.', isLive),
  ];
}

function sourceFamilies({ source, lag, isLeader }: Figures, monitor: Monitor) {
  const { schemaChanges } = monitor.source;
  const isConnected = isLeader ? source.isConnected : null;
  return [
    family('tailrace_lag_seconds', 'The age of the oldest undelivered change.', lag.seconds),
    family('tailrace_lag_bytes', 'The size of the log after the delivered position.', lag.bytes),
    family('tailrace_source_connected', 'Whether the database is connected.', isConnected),
    family('tailrace_source_disconnects_total', 'Lost connections.', source.disconnects),
    family('tailrace_schema_changes_total', 'DDL statements on captured tables.', schemaChanges),
  ];
}

function snapshotFamilies({ snapshot }: Figures) {
  const each = (valueOf: (running: SnapshotStatus) => number | boolean): Series[] =>
    ['initial', 'incremental'].map((kind) => ({
      labels: { kind },
      value: snapshot?.kind === kind ? Number(valueOf(snapshot)) : 0,
    }));
  const of = (name: string, help: string, valueOf: Parameters<typeof each>[0]) =>
    family(`tailrace_snapshot_${name}`, help, each(valueOf));
  return [
    of('running', 'Whether a snapshot is under way.', () => true),
    of('paused', 'Whether it is paused.', ({ isPaused }) => isPaused),
    of('tables', 'The tables that it covers.', ({ tables }) => tables),
    of('tables_remaining', 'Those that are not done.', (s) => s.tables - s.tablesDone),
    of('rows', 'The rows that it has read.', ({ rows }) => rows),
    of('rows_estimated', "The server's estimate of all its rows.", (s) => s.estimatedRows ?? 0),
  ];
}

function deliveryFamilies(figures: Figures, { tables, engine }: Monitor) {
  const { sinks, checkpoint, isLeader, deadLetters } = figures;
  const perSink = (name: string, help: string, valueOf: (sink: SinkStatus) => number) =>
    family(
      `tailrace_sink_${name}`,
      help,
      (isLeader ? sinks : []).map((each) => ({
        labels: { sink: each.name },
        value: valueOf(each),
      })),
    );
  const durations = [...engine.sinks.values()].flatMap(durationSeries);
  return [
    family('tailrace_changes_total', 'Delivered changes.', changeSeries(tables)),
    family('tailrace_delivered_bytes_total', 'The size of delivered records.', tables.bytes),
    family('tailrace_tables', 'Captured tables.', tables.byName.size - tables.droppedAt.size),
    family('tailrace_dead_letters_total', 'Records that were set aside.', deadLetters),
    perSink('up', '0 while the sink fails or does not answer.', (s) => Number(s.problem === null)),
    perSink('records_total', 'Records that the sink has confirmed.', (s) => s.records),
    perSink('retries_total', 'Records that had to be sent again.', (s) => s.retries),
    perSink('dead_letters_total', 'Records that it refused for good.', (s) => s.deadLetters),
    perSink('in_flight_bytes', 'The size of the wave that it is sent.', (s) => s.bytesInFlight),
    { ...family(SEND_DURATION, 'From a send to its answer.', durations), type: 'histogram' },
    family(
      'tailrace_checkpoint_age_seconds',
      'How long the saved checkpoint has been behind what is delivered.',
      isLeader ? checkpoint.ageSeconds : null,
    ),
    family(
      'tailrace_checkpoint_saved_timestamp_seconds',
      'When this process last saved a checkpoint.',
      checkpoint.savedAt && checkpoint.savedAt / 1000,
    ),
  ];
}

/** Not the library's default metrics, which keep a fast timer running. */
function processFamilies({ startedAt }: Figures) {
  const { user, system } = process.cpuUsage();
  return [
    family('process_cpu_seconds_total', 'User and system CPU time.', (user + system) / 1e6),
    family('process_resident_memory_bytes', 'Resident memory.', process.memoryUsage.rss()),
    family('process_start_time_seconds', 'When the process started.', startedAt / 1000),
  ];
}

function changeSeries(tables: Tables): Series[] {
  const of = (table: string, counts: ChangeCounts): Series[] =>
    Object.entries(counts).map(([op, value]: [string, number]) => ({
      labels: { table, op },
      value,
    }));
  const own = [...tables.byName].filter(([, { series, changes }]) => series === changes);
  return [
    ...own.flatMap(([name, { changes }]) => of(name, changes)),
    ...of(OTHER_TABLES, tables.others),
  ];
}

function durationSeries({ name: sink, sends, sendSeconds }: SinkWatch): Series[] {
  let count = 0;
  const buckets = sends.map((inBucket, at) => ({
    metricName: `${SEND_DURATION}_bucket`,
    labels: { sink, le: LATENCY_BOUNDS[at] ?? '+Inf' },
    value: (count += inBucket),
  }));
  return [
    ...buckets,
    { metricName: `${SEND_DURATION}_sum`, labels: { sink }, value: sendSeconds },
    { metricName: `${SEND_DURATION}_count`, labels: { sink }, value: count },
  ];
}

function family(name: string, help: string, reading: Reading) {
  const values = typeof reading === 'object' ? reading : [{ labels: {}, value: Number(reading) }];
  const type = name.endsWith('_total') ? 'counter' : 'gauge';
  return { name, help, type, aggregator: 'first', values: values ?? [] };
}
