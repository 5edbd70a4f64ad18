// Columns of every type, each with SQL literals that crowd its limits.
import fc from 'fast-check';

const between = (min, max) => fc.integer({ min, max });
const edgy = (min, max) => fc.oneof(fc.constantFrom(min, max), between(min, max));
const padded = (size, arbitrary) => arbitrary.map((value) => String(value).padStart(size, '0'));
const hex = (bytes) => `x'${Buffer.from(bytes).toString('hex')}'`;
const utf8 = (text) => `_utf8mb4 ${hex(text)}`;
const quoted = (text) => `'${text.replace(/['\\]/g, '$&$&').replaceAll('\0', '\\0')}'`;
const joined = (...parts) =>
  fc
    .tuple(...parts.map((part) => (typeof part === 'string' ? fc.constant(part) : part)))
    .map((texts) => texts.join(''));

/** `takesDefault` if its literals may follow DEFAULT. */
const kind = (type, literal, takesDefault = false) => ({ type, literal, takesDefault });

const character = fc.oneof(
  fc.constantFrom(...Array.from('aZ0 "\'\\/\n\t\0\x7féß€ЖאΩก日本한😀\u2028\ufffd')),
  fc.string({ unit: 'binary', minLength: 1, maxLength: 1 }),
);
const text = (maxLength) => fc.string({ unit: character, maxLength });
const bytes = fc.array(fc.oneof(fc.constantFrom(0, 0x20, 0xff), between(0, 255)), { maxLength: 9 });
/** On both sides of where a length takes another byte. */
const repeated = (unit) =>
  fc.oneof(
    { weight: 3, arbitrary: unit },
    joined('REPEAT(', unit, ',', fc.constantFrom(30, 251, 256, 9000), ')'),
  );

const INTEGER_BITS = { TINYINT: 8n, SMALLINT: 16n, MEDIUMINT: 24n, INT: 32n, BIGINT: 64n };
const integers = Object.entries(INTEGER_BITS).flatMap(([name, bits]) =>
  ['', ' UNSIGNED', ' ZEROFILL'].map((sign) => {
    const min = sign ? 0n : -(2n ** (bits - 1n));
    const max = min + 2n ** bits - 1n;
    const edges = [min, max, 0n, -1n, 2n ** 53n + 1n, -(2n ** 53n) - 1n, 2n ** 63n];
    const inRange = edges.filter((value) => value >= min && value <= max);
    const value = fc.oneof(fc.constantFrom(...inRange), fc.bigInt({ min, max }));
    return fc.constant(kind(name + sign, value.map(String), true));
  }),
);

const decimal = fc
  .tuple(edgy(1, 65), edgy(0, 30), fc.constantFrom('', ' ZEROFILL'))
  .map(([precision, wanted, sign]) => {
    const scale = Math.min(wanted, precision);
    const digits = (maxLength) =>
      fc.oneof(
        fc.constant('9'.repeat(maxLength)),
        fc.string({ unit: fc.constantFrom(...Array.from('0012579')), maxLength, size: 'max' }),
      );
    const minus = sign ? '' : fc.constantFrom('', '-');
    const literal = joined(minus, '0', digits(precision - scale), '.', digits(scale), '0');
    return kind(`DECIMAL(${precision},${scale})${sign}`, literal, true);
  });

const finite = { noNaN: true, noDefaultInfinity: true };
const exponential = (number) => number.toExponential();
const floats = [
  kind('FLOAT', fc.float(finite).map(exponential)),
  kind('FLOAT(9,3)', fc.double({ min: -999_999, max: 999_999, noNaN: true }).map(exponential)),
  ...['DOUBLE', 'REAL', 'FLOAT(25)'].map((type) => kind(type, fc.double(finite).map(exponential))),
].map((each) => fc.constant(each));

const bit = edgy(1, 64).map((size) => {
  const value = fc.bigInt({ min: 0n, max: 2n ** BigInt(size) - 1n });
  return kind(
    `BIT(${size})`,
    value.map((bits) => `b'${bits.toString(2)}'`),
    true,
  );
});

const year = fc.oneof(
  fc.constantFrom(0, 1, 69, 99, 1582, 1900, 1969, 2000, 9999),
  between(0, 9999),
);
const date = joined(padded(4, year), '-', padded(2, edgy(0, 12)), '-', padded(2, edgy(0, 31)));
const clock = (hours) => joined(padded(2, hours), ':', edgy(0, 59), ':', edgy(0, 59));
const instant = edgy(1, 2 ** 31 - 1).map((seconds) =>
  new Date(seconds * 1000).toISOString().slice(0, 19).replace('T', ' '),
);
const moments = Object.entries({
  TIME: joined(fc.constantFrom('', '-'), clock(edgy(0, 837))),
  DATETIME: joined(date, ' ', clock(edgy(0, 23))),
  TIMESTAMP: instant,
}).map(([name, whole]) =>
  between(0, 6).map((digits) => {
    const fraction = digits ? joined('.', padded(digits, edgy(0, 10 ** digits - 1))) : '';
    return kind(`${name}(${digits})`, joined("'", whole, fraction, "'"), true);
  }),
);

const coordinate = fc.double({ min: -80, max: 80, noNaN: true }).map((value) => value.toFixed(9));
const point = joined(coordinate, ' ', coordinate);
const shapes = Object.entries({
  POINT: joined('POINT(', point, ')'),
  LINESTRING: joined('LINESTRING(', point, ',', point, ')'),
  POLYGON: joined('POLYGON((0 0,', point, ',1 1,0 0))'),
  MULTIPOINT: joined('MULTIPOINT(', point, ',', point, ')'),
  MULTILINESTRING: joined('MULTILINESTRING((', point, ',', point, '))'),
  MULTIPOLYGON: joined('MULTIPOLYGON(((0 0,', point, ',1 1,0 0)))'),
  GEOMETRYCOLLECTION: joined('GEOMETRYCOLLECTION(POINT(', point, '))'),
  GEOMETRY: joined('POINT(', point, ')'),
}).map(([type, wkt]) => {
  const srid = fc.constantFrom(0, 3857, 4326);
  return fc.constant(kind(type, joined("ST_GeomFromText('", wkt, "',", srid, ')')));
});

const sixteenBytes = fc
  .array(fc.oneof(fc.constantFrom(0, 0, 0, 0xffff, 0x1000, 0x8001), between(0, 0xffff)), {
    minLength: 8,
    maxLength: 8,
  })
  .map((groups) => groups.map((group) => group.toString(16).padStart(4, '0')));

function vector() {
  const items = fc.array(fc.float({ min: -1e9, max: 1e9, noNaN: true }), {
    minLength: 3,
    maxLength: 3,
  });
  return kind(
    'VECTOR(3)',
    items.map((floats) => hex(Float32Array.from(floats).buffer)),
  );
}

function ofServer(version) {
  const vectors = version === '9' || version === 'mariadb-11.8' ? [vector()] : [];
  if (!version.startsWith('mariadb')) return vectors;
  const octet = edgy(0, 255);
  return [
    ...vectors,
    kind(
      'UUID',
      sixteenBytes.map((groups) => `'${groups.join('')}'`),
    ),
    kind(
      'INET6',
      sixteenBytes.map((groups) => `'${groups.join(':')}'`),
      true,
    ),
    kind('INET4', joined("'", octet, '.', octet, '.', octet, '.', octet, "'"), true),
    kind('VARCHAR(300) COMPRESSED', repeated(text(5).map(utf8))),
    kind('TEXT COMPRESSED CHARSET utf16', repeated(text(5).map(utf8))),
    kind('BLOB COMPRESSED', repeated(bytes.map(hex))),
  ];
}

function textKinds(charset) {
  const sized = (name, most) => edgy(0, most).map((size) => `${name}(${size})`);
  const types = [
    sized('CHAR', 255),
    sized('VARCHAR', 300),
    fc.constantFrom('TINYTEXT', 'TEXT', 'MEDIUMTEXT', 'LONGTEXT'),
  ];
  const literal = repeated(text(8).map(utf8));
  return types.map((type) => joined(type, ' CHARSET ', charset).map((sql) => kind(sql, literal)));
}

function labelKinds(charset) {
  return Object.entries({ ENUM: [1, 3, 256], SET: [1, 8, 9, 33, 64] }).map(([name, counts]) =>
    fc.tuple(fc.constantFrom(...counts), text(3), charset).map(([count, odd, set]) => {
      const label = (_, at) => quoted(`${at}${name === 'SET' ? odd.replaceAll(',', '') : odd}`);
      const max = name === 'ENUM' ? BigInt(count) : 2n ** BigInt(count) - 1n;
      const labels = Array.from({ length: count }, label);
      return kind(
        `${name}(${labels.join()}) CHARSET ${String(set)}`,
        fc.bigInt({ min: 0n, max }).map(String),
      );
    }),
  );
}

const binaries = [
  edgy(0, 255).map((size) => `BINARY(${size})`),
  edgy(0, 300).map((size) => `VARBINARY(${size})`),
  fc.constantFrom('TINYBLOB', 'BLOB', 'MEDIUMBLOB', 'LONGBLOB'),
].map((type) => type.map((sql) => kind(sql, repeated(bytes.map(hex)))));

export const ROWS = 4;

function columnOf(kinds) {
  return kinds.chain(({ type, literal, takesDefault }) =>
    fc.record({
      type: fc.constant(type),
      // MariaDB gives a required COMPRESSED column a default that its DDL does not have.
      nullable: type.includes('COMPRESSED') ? fc.constant(true) : fc.boolean(),
      default: takesDefault
        ? fc.option(literal, { nil: undefined, freq: 2 })
        : fc.constant(undefined),
      values: fc.array(literal, { minLength: ROWS, maxLength: ROWS }),
    }),
  );
}

/** `any` table, and two that between them have every type and every character set. */
export function tables(version, charsets) {
  const charset = fc.constantFrom(...charsets);
  const json = fc.jsonValue({ maxDepth: 2 }).map((value) => utf8(JSON.stringify(value)));
  const simple = [
    kind('DATE', joined("'", date, "'"), true),
    kind('YEAR', fc.oneof(fc.constant(0), edgy(1901, 2155)).map(String), true),
    kind('JSON', json),
    ...ofServer(version),
  ].map((each) => fc.constant(each));
  const families = [
    integers,
    [decimal, bit],
    floats,
    moments,
    shapes,
    binaries,
    textKinds(charset),
    labelKinds(charset),
    simple,
  ];
  const anyKind = fc.oneof(...families.map((family) => fc.oneof(...family)));
  const inEachCharset = charsets.map((name) => textKinds(fc.constant(name))[2]);
  return {
    any: fc.array(columnOf(anyKind), { minLength: 1, maxLength: 20, size: 'max' }),
    complete: [families.flat(), inEachCharset].map((kinds) => fc.tuple(...kinds.map(columnOf))),
  };
}
