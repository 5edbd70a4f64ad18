import { styleText } from 'node:util';
import { neutralise } from '../readable.js';
import type { Sample, Status } from './status.js';
import {
  ago,
  byInterest,
  bytes,
  compact,
  count,
  describeSnapshot,
  describeTableState,
  duration,
  plural,
  STATES,
  titleOf,
  totalOf,
  UNKNOWN,
} from './wording.js';

const COLOURS = { good: 'green', busy: 'blue', idle: 'gray', bad: 'red' } as const;
const BARS = '▁▂▃▄▅▆▇█';
const CHART_SAMPLES = 30;
const TABLES_SHOWN = 20;
const STATEMENTS_SHOWN = 5;

type Row = readonly string[];

interface TerminalOptions {
  readonly colour: boolean;
  /** Every table and statement, and the configuration. */
  readonly all: boolean;
}

export function formatStatus(status: Status, { colour, all }: TerminalOptions): string {
  const paint = (style: Parameters<typeof styleText>[0], text: string): string =>
    colour ? styleText(style, text, { validateStream: false }) : text;
  const table = (heading: Row, rows: readonly Row[], numbers: readonly number[] = []): string[] => {
    const [head, ...body] = align([heading, ...rows], numbers);
    return rows.length === 0 ? [] : [paint('bold', head!), ...body];
  };
  const { title, tone } = STATES[status.state];
  const tables = status.tables.toSorted(byInterest).slice(0, all ? undefined : TABLES_SHOWN);
  const hidden = status.tables.length - tables.length;
  const sections = [
    [
      `${paint('bold', neutralise(status.pipeline))}: ${paint(COLOURS[tone], title)}`,
      neutralise(status.detail),
    ],
    align(overview(status), []),
    table(
      ['Sink', 'State', 'Records', 'Latency', 'In flight', 'Retries', 'Dead letters'],
      (status.isLeader ? status.sinks : []).map((sink) => [
        sink.name,
        sink.problem ? 'down' : 'up',
        count(sink.records),
        duration(sink.latencyMs && sink.latencyMs / 1000),
        bytes(sink.bytesInFlight),
        count(sink.retries),
        count(sink.deadLetters),
      ]),
      [2, 3, 4, 5, 6],
    ),
    table(
      ['Table', 'Topic', 'Creates', 'Updates', 'Deletes', 'Truncates', 'Reads', 'Snapshot'],
      tables.map((each) => {
        const { create, update, delete: deletes, truncate, read } = each.changes;
        const counts = [create, update, deletes, truncate, read].map(count);
        return [each.table, each.topic ?? UNKNOWN, ...counts, describeTableState(each)];
      }),
      [2, 3, 4, 5, 6],
    ).concat(hidden > 0 ? `and ${count(hidden)} more; --all lists them` : []),
    table(
      ['Schema change', 'Position', 'Statement'],
      status.ddl
        .slice(0, all ? undefined : STATEMENTS_SHOWN)
        .map(({ at, position, statement }) => [ago(at, status.now), position, statement]),
    ),
    table(
      ['Property', 'Value'],
      (all ? status.configuration : []).map(({ key, value, isDefault }) => [
        key,
        `${value ?? '(hidden)'}${isDefault ? ' (default)' : ''}`,
      ]),
    ),
  ];
  return sections.flatMap((lines) => (lines.length > 0 ? `${lines.join('\n')}\n` : [])).join('\n');
}

function overview(status: Status): Row[] {
  const { now, lag, snapshot, lastError, source, checkpoint } = status;
  const samples = status.history.minutes.slice(-CHART_SAMPLES);
  const chart = (valueOf: (sample: Sample) => number | null) => sparkline(samples.map(valueOf));
  const rate = `${compact(status.changesPerSecond)} changes/s`;
  const behind = `${duration(lag.seconds)}, ${bytes(lag.bytes)}`;
  const width = Math.max(rate.length, behind.length) + 2;
  const saved = checkpoint.savedAt === null ? '' : `, saved ${ago(checkpoint.savedAt, now)}`;
  const delivered = plural(totalOf(status.changes), 'change');
  const progress: Row[] = [
    ['Throughput', rate.padEnd(width) + chart(({ changesPerSecond }) => changesPerSecond)],
    ['Lag', behind.padEnd(width) + chart(({ lagSeconds }) => lagSeconds)],
    ['Delivered', `${delivered}, ${plural(status.deadLetters, 'dead letter')}`],
    ['Position', `${source.position ?? UNKNOWN}${saved}`],
  ];
  if (snapshot) progress.push([titleOf(snapshot), describeSnapshot(snapshot)]);
  return [
    ...(status.isLeader ? progress : []),
    ['Last error', lastError ? `${ago(lastError.at, now)}: ${lastError.text}` : 'none'],
    ['Up', `${duration(Math.floor((now - status.startedAt) / 1000))}, version ${status.version}`],
  ];
}

function sparkline(values: readonly (number | null)[]): string {
  const top = Math.max(...values.map((value) => value ?? 0), 1);
  const barOf = (value: number) => BARS[Math.round((value / top) * (BARS.length - 1))];
  return values.map((value) => (value === null ? ' ' : barOf(value))).join('');
}

/** `numbers` are the columns that are set to the right. */
function align(rows: readonly Row[], numbers: readonly number[]): string[] {
  const cells = rows.map((row) => row.map(neutralise));
  const widths = cells[0]!.map((_, at) => Math.max(...cells.map((row) => row[at]!.length)));
  const pad = (cell: string, at: number): string =>
    numbers.includes(at) ? cell.padStart(widths[at]!) : cell.padEnd(widths[at]!);
  return cells.map((row) => row.map(pad).join('  ').trimEnd());
}
