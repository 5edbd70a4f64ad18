import { defineOptions, type OptionType } from '../../config/option.js';
import type { Field, Schema, Struct, StructSchema, Value } from '../../record/schema.js';
import { imagesOf } from '../common/envelope.js';
import { BoundedCache, memoize } from '../../memoize.js';
import { PREFIX, tuples } from '../common/options.js';
import { FieldPath } from '../common/path.js';
import { VALUE } from '../common/records.js';
import { converted, fieldReader, membersOf, nested, Shape } from '../common/shape.js';
import { plusMillis, toMillis, twoDigits, UNITS_PER_MS } from '../common/time.js';
import { offsetIn, Zone } from '../common/zone.js';
import { defineTransform } from '../transform.js';

interface Rule {
  readonly scope: string | undefined;
  readonly name: string;
  readonly field: string | undefined;
}

const items = tuples('[source: or topic:]name[:field]', (first, second, third): Rule => {
  const scope = first!.toLowerCase();
  return second !== undefined && (scope === 'source' || scope === 'topic')
    ? { scope, name: second, field: third }
    : { scope: undefined, name: first!, field: second };
});

const rules: OptionType<readonly Rule[]> = {
  expected: items.expected,
  parse(written) {
    // An item without a scope has that of the one before.
    let scope: string | undefined;
    return items.parse(written)?.map((rule) => ({ ...rule, scope: (scope = rule.scope ?? scope) }));
  },
};

const options = defineOptions({
  title: 'Transform `TimezoneConverter`',
  prefix: PREFIX,
  options: {
    zone: {
      key: 'converted.timezone',
      type: {
        expected: 'a zone such as Europe/Paris, or an offset such as +05:30',
        parse: (written) => new Zone(written.trim()),
      },
      required: true,
      doc: 'The offset that TIMESTAMP values get, and the zone in which DATETIME values are read.',
    },
    include: {
      key: 'include.list',
      type: rules,
      doc: 'The only tables (`source:`), topics or fields of them to convert.',
    },
    exclude: { key: 'exclude.list', type: rules, doc: 'Those to leave as they are.' },
  },
  check: ({ include, exclude }) =>
    include && exclude ? ['set include.list or exclude.list, not both.'] : [],
});

type Convert = (value: NonNullable<Value>) => Value;

const SOURCE_UNITS = new Map(Object.entries({ ts_ms: 1, ts_us: 1e3, ts_ns: 1e6 }));

function conversionOf({ name, schema }: Field, inSource: boolean, zone: Zone): Convert | undefined {
  if (schema.name === 'io.debezium.time.ZonedTimestamp') {
    return (text) => withOffset(text as string, zone);
  }
  const units = inSource ? SOURCE_UNITS.get(name) : UNITS_PER_MS.get(schema.name);
  if (units === undefined) return undefined;
  return (count) => {
    const millis = toMillis(count as number, units);
    const shift = inSource ? zone.offsetAt(millis) : -zone.offsetOfLocal(millis);
    return plusMillis(count as number, shift, units);
  };
}

/** The same instant. Debezium chooses the offset by the wall-clock time, so near a transition too. */
function withOffset(text: string, zone: Zone): string {
  const local = Date.parse(`${text.slice(0, 19)}Z`);
  const offset = zone.offsetOfLocal(local);
  const time = new Date(local - offsetIn(text) + offset).toISOString().slice(0, 19);
  const fraction = /\.\d*[1-9]/.exec(text)?.[0] ?? '';
  if (offset === 0) return `${time}${fraction}Z`;
  const seconds = Math.abs(offset) / 1000;
  const parts = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  if (seconds % 60 > 0) parts.push(seconds % 60);
  return `${time}${fraction}${offset < 0 ? '-' : '+'}${parts.map(twoDigits).join(':')}`;
}

/** Decides for each field of `before`, `after` and `source`. */
function selector(all: readonly Rule[], includes: boolean, topic: string, table: Value) {
  const candidates: [string | undefined, Value][] = [
    ['topic', topic],
    ['source', table],
    [undefined, topic],
    [undefined, table],
  ];
  const matched = candidates
    .map(([scope, name]) => all.filter((rule) => rule.scope === scope && rule.name === name))
    .find((found) => found.length > 0);
  const fields = matched?.flatMap(({ field }) => field ?? []) ?? [];
  return (struct: string, name: string): boolean => {
    const isSource = struct === 'source';
    if (isSource && !fields.some((field) => field.startsWith('source.'))) return false;
    if (fields.length === 0) return (matched !== undefined) === includes;
    const isListed = fields.includes(`${struct}.${name}`) || (!isSource && fields.includes(name));
    return isListed === includes;
  };
}

function shapeOf(envelope: StructSchema, zone: Zone, selects: ReturnType<typeof selector>) {
  let changes = false as boolean;
  const members = membersOf(envelope).map((member, index) => {
    const { name, schema } = member;
    if (schema.type !== 'struct' || name === 'transaction') return member;
    const inner = membersOf(schema).map((field, at) => {
      const convert = selects(name, field.name) && conversionOf(field, name === 'source', zone);
      return convert
        ? converted(field, fieldReader(field, at, false), field.schema, convert)
        : field;
    });
    if (!inner.some(({ compute }) => compute)) return member;
    changes = true;
    return nested(member, index, new Shape(schema, inner));
  });
  return changes && new Shape(envelope, members);
}

export default defineTransform({
  options,
  create({ zone, include, exclude }) {
    const shapesOf = memoize((_schema: Schema) => new BoundedCache<string, Shape | false>());
    return {
      apply(record) {
        const envelope =
          record.value === null ? undefined : imagesOf(record.valueSchema!)?.envelope;
        if (!envelope) return record;
        const input = record.value as Struct;
        // An envelope's schema belongs to one table, so only the topic can vary.
        const shape = shapesOf(envelope).get(record.topic, (topic) => {
          const table = FieldPath.find(envelope, ['source', 'table'])?.read(input) ?? null;
          const selects = selector(include ?? exclude ?? [], !!include, topic, table);
          return shapeOf(envelope, zone, selects);
        });
        return shape ? VALUE.replace(record, shape.schema, shape.view(input, record)) : record;
      },
    };
  },
});
