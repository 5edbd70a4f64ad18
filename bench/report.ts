import type { Measurement } from './backlog.js';

const COLUMNS: { heading: string; key: keyof Measurement; digits: number }[] = [
  { heading: 'records/s', key: 'recordsPerSecond', digits: 0 },
  { heading: 'CPU µs/record', key: 'cpuMicrosPerRecord', digits: 1 },
  { heading: 'peak MB', key: 'peakMegabytes', digits: 0 },
  { heading: 'first record ms', key: 'firstRecordMs', digits: 0 },
  { heading: 'servers µs/record', key: 'serverMicrosPerRecord', digits: 1 },
  { heading: 'p50 ms', key: 'medianMs', digits: 1 },
  { heading: 'p99 ms', key: 'p99Ms', digits: 1 },
  { heading: 'idle CPU %', key: 'idlePercent', digits: 2 },
];

export function formatNumber(value: number, digits = 0): string {
  return value.toLocaleString('en-US', {
    minimumFractionDigits: digits,
    maximumFractionDigits: digits,
  });
}

/** A table of each product's medians and, for two products, the first's ratio to the second. */
export function formatReport(rounds: Map<string, Partial<Measurement>[]>): string {
  const [first] = rounds.values();
  const columns = COLUMNS.filter(({ key }) => key in first![0]!);
  const medians = [...rounds].map(([name, measurements]) => ({
    name,
    values: columns.map(({ key }) => median(measurements.map((round) => round[key]!))),
  }));
  const rows = [
    ['', ...columns.map(({ heading }) => heading)],
    ...medians.map(({ name, values }) => [
      name,
      ...values.map((value, i) => formatNumber(value, columns[i]!.digits)),
    ]),
  ];
  const [ours, theirs] = medians;
  if (ours && theirs && medians.length === 2) {
    rows.push(['ratio', ...ours.values.map((v, i) => `${(v / theirs.values[i]!).toFixed(2)}×`)]);
  }
  return rows
    .map(([name, ...cells]) => name!.padEnd(20) + cells.map((cell) => cell.padStart(19)).join(''))
    .join('\n');
}

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1]! + sorted[sorted.length >> 1]!) / 2;
}
