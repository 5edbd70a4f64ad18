import { styleText } from 'node:util';
import { parse, stringify } from 'lossless-json';

interface Field {
  field: string;
  name?: string;
  parameters?: { scale?: string };
  fields?: Field[];
}
type Row = Record<string, unknown>;
interface Payload {
  op?: keyof typeof OPERATIONS;
  before?: Row | null;
  after?: Row | null;
  source: { db: string; table: string };
  ddl?: string;
}
interface PrintedLine {
  key: { payload: Row } | null;
  value: { schema: Field; payload: Payload } | null;
}

const OPERATIONS = {
  r: ['snapshot', 'blue'],
  c: ['insert', 'green'],
  u: ['update', 'yellow'],
  d: ['delete', 'red'],
  t: ['truncate', 'red'],
} as const;

/** One readable line for a line of the `stdout` sink, in JSON with schemas; none for a tombstone. */
export function describeChange(line: string): string | undefined {
  const { key, value } = parse(line) as PrintedLine;
  if (!value) return undefined;
  const { op, before, after, source, ddl } = value.payload;
  if (!op) return ddl && `${styleText('magenta', 'ddl'.padEnd(8))}  ${ddl.replace(/\s+/g, ' ')}`;

  const columns = value.schema.fields?.find(({ field }) => field === 'after')?.fields ?? [];
  const shown = columns.flatMap((column) => {
    const [old, current] = [before, after].map((row) => row && display(column, row[column.field]));
    if (old && current && old !== current) return `${column.field}: ${old} → ${current}`;
    if (op === 't' || (op === 'u' && key && !(column.field in key.payload))) return [];
    return `${column.field}=${current ?? old}`;
  });
  const [label, colour] = OPERATIONS[op];
  const table = `${source.db}.${source.table}`.padEnd(14);
  return [styleText(colour, label.padEnd(8)), table, ...shown].join('  ').trimEnd();
}

function display(column: Field, value: unknown): string {
  const json = stringify(value) ?? 'null';
  if (json === 'null') return 'NULL';
  switch (column.name) {
    case 'org.apache.kafka.connect.data.Decimal':
      return decimal(Buffer.from(value as string, 'base64'), Number(column.parameters?.scale));
    case 'io.debezium.time.Date':
      return dateTime(BigInt(json) * 86_400_000_000n).slice(0, 10);
    case 'io.debezium.time.Timestamp':
      return dateTime(BigInt(json) * 1000n);
    case 'io.debezium.time.MicroTimestamp':
      return dateTime(BigInt(json));
    case 'io.debezium.data.Json':
      return value as string;
    default:
      return json;
  }
}

function decimal(bytes: Buffer, scale: number): string {
  const unscaled = BigInt.asIntN(bytes.length * 8, BigInt(`0x${bytes.toString('hex')}`));
  const digits = String(unscaled < 0n ? -unscaled : unscaled).padStart(scale + 1, '0');
  const sign = unscaled < 0n ? '-' : '';
  return sign + (scale ? `${digits.slice(0, -scale)}.${digits.slice(-scale)}` : digits);
}

function dateTime(micros: bigint): string {
  const fraction = ((micros % 1_000_000n) + 1_000_000n) % 1_000_000n;
  const seconds = new Date(Number((micros - fraction) / 1000n)).toISOString().slice(0, 19);
  return fraction ? `${seconds}.${String(fraction).padStart(6, '0')}` : seconds;
}
