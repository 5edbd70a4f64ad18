// Generators of SQL expressions that make and change JSON documents.
import fc from 'fast-check';

export const sqlText = (text) => `CONVERT(x'${Buffer.from(text).toString('hex')}' USING utf8mb4)`;
export const sqlJson = (text) => `CAST(${sqlText(text)} AS JSON)`;

const text = fc.oneof(fc.string({ unit: 'binary-ascii' }), fc.string({ unit: 'binary' }));

export const double = fc.oneof(
  fc.double({ noNaN: true, noDefaultInfinity: true }),
  fc
    .tuple(fc.bigInt(-(10n ** 17n), 10n ** 17n), fc.nat(17), fc.integer({ min: -34, max: 22 }))
    .map(([digits, cut, exponent]) => Number(`${digits / 10n ** BigInt(cut)}e${exponent}`)),
);

const integer = fc
  .tuple(fc.bigInt(-(2n ** 63n), 2n ** 64n - 1n), fc.bigInt(0n, 63n))
  .map(([value, shift]) => value >> shift);

const digits = (maxLength) =>
  fc.string({ unit: fc.constantFrom(...'00123456789'.split('')), maxLength, size: 'max' });

const decimal = fc
  .tuple(fc.constantFrom('', '-'), digits(34), digits(30))
  .map(([sign, whole, fraction]) => `${sign}0${whole}.${fraction}`);

const moment = fc
  .date({ min: new Date('0001-01-01Z'), max: new Date('9999-12-31Z'), noInvalidDate: true })
  .map((date) => date.toISOString().slice(0, -1));

const time = fc
  .tuple(fc.constantFrom('', '-'), fc.nat(837), fc.nat(59), fc.nat(59), fc.nat(999999))
  .map(([sign, hours, minutes, seconds, rest]) => `${sign}${hours}:${minutes}:${seconds}.${rest}`);

const scalar = fc.oneof(
  fc.constantFrom('null', 'true', 'false').map(sqlJson),
  text.map(sqlText),
  integer.map(String),
  integer.map((value) => `CAST(${value < 0n ? ~value : value} AS UNSIGNED)`),
  double.map((value) => value.toExponential()),
  decimal,
  moment.map((value) => `CAST('${value}' AS DATE)`),
  moment.map((value) => `CAST('${value}456' AS DATETIME(6))`),
  time.map((value) => `CAST('${value}' AS TIME(6))`),
  fc
    .uint8Array({ maxLength: 200, size: 'max' })
    .map((bytes) => `x'${Buffer.from(bytes).toString('hex')}'`),
);

const key = fc.oneof(fc.constantFrom('', 'a', 'b', 'aa', 'é', 'last', '$', 'a.b', '*', '0'), text);

const { value } = fc.letrec((tie) => ({
  value: fc.oneof({ maxDepth: 3 }, scalar, tie('array'), tie('object')),
  array: fc.array(tie('value'), { maxLength: 5 }).map((items) => `JSON_ARRAY(${items.join()})`),
  object: fc
    .array(fc.tuple(key.map(sqlText), tie('value')), { maxLength: 5 })
    .map((members) => `JSON_OBJECT(${members.join()})`),
}));

/** A long string makes the containers around it take their large form. */
const padding = fc.constantFrom(0, 300, 300, 70000).map((size) => `REPEAT('x', ${size})`);

export const document = fc
  .tuple(fc.array(value, { maxLength: 6 }), value, padding)
  .map(([items, member, pad]) => {
    const list = `JSON_ARRAY(${[...items, pad].join()})`;
    return `JSON_OBJECT('list', ${list}, 'member', ${String(member)})`;
  });

const newLeg = fc.oneof(
  fc.constant(''),
  fc.constantFrom('[0]', '[1]', '[9]', '[last]', '[last-1]', '[last-9]'),
  key.map((name) => `.${JSON.stringify(name)}`),
);

/** Follows the choices into the document, so that most paths exist. */
function pathInto(node, choices) {
  if (choices.length === 0 || typeof node !== 'object' || node === null) return '';
  const names = Object.keys(node);
  if (names.length === 0) return '';
  const [choice, ...rest] = choices;
  const index = choice % names.length;
  const indexLeg = choice % 3 === 0 ? `[last-${names.length - 1 - index}]` : `[${index}]`;
  const leg = Array.isArray(node) ? indexLeg : `.${JSON.stringify(names[index])}`;
  return (choice % 11 === 0 ? '[0]' : '') + leg + pathInto(node[names[index]], rest);
}

export const edit = fc.record({
  action: fc.constantFrom('JSON_SET', 'JSON_SET', 'JSON_REPLACE', 'JSON_REMOVE'),
  choices: fc.array(fc.nat(1000), { minLength: 1, maxLength: 4 }),
  newLeg,
  value,
});

/** One expression that makes all the edits to `doc`, which now reads as `current`. */
export function editExpression(edits, current) {
  const parsed = JSON.parse(current);
  return edits.reduce((inner, { action, choices, newLeg, value }) => {
    const path = sqlText(`$${pathInto(parsed, choices) || '.list'}${newLeg}`);
    return `${action}(${inner}, ${path}${action === 'JSON_REMOVE' ? '' : `, ${value}`})`;
  }, 'doc');
}
