// The server as the judge: what SELECT says of each cell, worked out without any of our decoders.
const TOKEN = /"(?:[^"\\]|\\.)*"|-?\d[\d.eE+-]*/g;

const fromHex = (hex) => Buffer.from(hex, 'hex');
const microsOf = (fraction = '') => BigInt(fraction.padEnd(6, '0'));

/** A line with each number as its text, since an int64 does not fit a double. */
export function parseExactly(line) {
  return JSON.parse(line.replace(TOKEN, (token) => (token.startsWith('"') ? token : `"${token}"`)));
}

/** Undefined for a zero or impossible date. */
function epochMicros(stored) {
  const [day, time = '00:00:00'] = stored.split(' ');
  const millis = Date.parse(`${day}T${time.slice(0, 8)}Z`);
  if (Number.isNaN(millis) || !new Date(millis).toISOString().startsWith(day)) return undefined;
  return BigInt(millis) * 1000n + microsOf(time.split('.')[1]);
}

function dateReader({ name, type, nullable, digits }) {
  const unit = type === 'date' ? 86_400_000_000n : digits > 3 ? 1n : 1000n;
  const isText = type === 'timestamp';
  return [
    `CONCAT(${name})`,
    (stored) => {
      const micros = epochMicros(stored);
      if (micros !== undefined) return isText ? `${stored.replace(' ', 'T')}Z` : `${micros / unit}`;
      return { standIn: nullable ? null : isText ? '1970-01-01T00:00:00Z' : '0', stored };
    },
  ];
}

function timeMicros(stored) {
  const [, minus, hours, minutes, seconds, fraction] = /(-?)(\d+):(\d+):(\d+)\.?(\d*)/.exec(stored);
  const size = BigInt(hours * 3600 + minutes * 60 + +seconds) * 1_000_000n + microsOf(fraction);
  return String(minus ? -size : size);
}

/** The SQL that reads a column exactly, and from its result to the value that we should send. */
function readerOf(column) {
  const { name, type, bits } = column;
  const hex = `HEX(CAST(${name} AS BINARY))`;
  if (/^(tiny|small|medium|big)?int$|year/.test(type)) return [`CONCAT(${name} + 0)`, String];
  if (/float|double/.test(type)) return [`${name} + 0e0`, (text) => Number(text) + 0];
  if (/date|timestamp/.test(type)) return dateReader(column);
  if (type === 'time') return [`CONCAT(${name})`, timeMicros];
  if (type === 'decimal') return [`CONCAT(${name})`, (text) => BigInt(text.replace('.', ''))];
  if (type === 'bit') {
    const bytes = (digits) => fromHex(digits.padStart(Math.ceil(bits / 8) * 2, '0')).reverse();
    return [`HEX(${name})`, (text) => (bits > 1 ? bytes(text).toString('base64') : text === '1')];
  }
  if (/binary|blob/.test(type)) return [hex, (text) => fromHex(text).toString('base64')];
  if (type === 'vector') {
    return [hex, (text) => [...new Float32Array(Uint8Array.from(fromHex(text)).buffer)]];
  }
  if (/geom|point|line|polygon/.test(type)) {
    const wkb = (text) => fromHex(text.slice(8)).toString('base64');
    return [hex, (text) => `${fromHex(text).readUInt32LE()}/${wkb(text)}`];
  }
  return [`HEX(CONVERT(CONCAT(${name}) USING utf8mb4))`, (text) => fromHex(text).toString()];
}

/** Each row, in order of `id`, as an object of the values that should be sent. */
export async function selectRows(connection, database, table) {
  const [columns] = await connection.query(
    `SELECT column_name name, CONCAT(data_type) type, is_nullable = 'YES' nullable,
       datetime_precision digits, numeric_precision bits
     FROM information_schema.columns WHERE table_schema = ? AND table_name = ? ORDER BY ordinal_position`,
    [database, table],
  );
  const readers = columns.map((column) => readerOf({ ...column, type: String(column.type) }));
  const sql = `SELECT ${readers.map(([select]) => select).join()} FROM ${database}.${table} ORDER BY id`;
  // Prepared, because the text protocol rounds a long double.
  const [rows] = await connection.execute({ sql, rowsAsArray: true });
  connection.unprepare({ sql, rowsAsArray: true });
  return rows.map((row) =>
    Object.fromEntries(
      row.map((cell, at) => [
        columns[at].name,
        cell === null ? null : readers[at][1](String(cell)),
      ]),
    ),
  );
}

/** One sent value, from `parseExactly`, in the form that `selectRows` gives. */
export function comparable({ type, name = '' }, value) {
  if (value === null) return null;
  if (name.endsWith('.Decimal')) {
    const bytes = Buffer.from(value, 'base64');
    return BigInt.asIntN(bytes.length * 8, BigInt(`0x${bytes.toString('hex')}`));
  }
  if (name.includes('.geometry.')) return `${value.srid ?? 0}/${value.wkb}`;
  if (type === 'array') return value.map((item) => Math.fround(item));
  if (type === 'float') return Math.fround(value) + 0;
  return type === 'double' ? Number(value) + 0 : value;
}

export function sentRow({ line }, image) {
  const { value, headers } = parseExactly(line);
  return Object.fromEntries(
    value.schema.fields[0].fields.map((field) => {
      const sent = comparable(field, value.payload[image][field.field]);
      const stored = headers[`__tailrace.stored.${image}.${field.field}`]?.payload;
      return [field.field, stored === undefined ? sent : { standIn: sent, stored }];
    }),
  );
}
