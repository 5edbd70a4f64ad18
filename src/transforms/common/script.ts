// The JavaScript expressions of Filter and ContentBasedRouter. They are compiled once, from the
// configuration alone; records reach them only as arguments.
import { compileFunction } from 'node:vm';
import { oneOf } from '../../config/option-types.js';
import type { OptionType, Values } from '../../config/option.js';
import type { ChangeRecord, Header } from '../../record/change-record.js';
import { decimalText, isDecimal } from '../../record/decimal.js';
import { fieldIndex } from '../../record/schema.js';
import type { Schema, Struct, StructSchema, Value } from '../../record/schema.js';
import { readField } from '../../record/values.js';
import type { Transform } from '../transform.js';
import { describeForeign } from './foreign-error.js';
import { memoize, memoizeBy } from '../../memoize.js';
import { pattern } from './options.js';

const VARIABLES: Record<string, (record: ChangeRecord) => unknown> = {
  key: ({ keySchema, key }) => keySchema && present(keySchema, key),
  value: ({ valueSchema, value }) => valueSchema && present(valueSchema, value),
  keySchema: ({ keySchema }) => keySchema && presentSchema(keySchema),
  valueSchema: ({ valueSchema }) => valueSchema && presentSchema(valueSchema),
  topic: ({ topic }) => topic,
  header: ({ headers }) => presentHeaders(headers),
};

type Script = (record: ChangeRecord) => unknown;

export const expression: OptionType<Script> = {
  expected: 'a JavaScript expression',
  parse(written) {
    const source = written.trim().replace(/;$/, '');
    // Only the variables that it mentions are prepared.
    const used = Object.keys(VARIABLES).filter((name) => new RegExp(`\\b${name}\\b`).test(source));
    const values = used.map((name) => `$$.${name}($record)`).join();
    const body = `'use strict'; const run = (${used.join()}) => (${source}\n);`;
    const compiled = compileFunction(`${body} return ($record) => run(${values});`, ['$$']);
    const run = (compiled as (variables: typeof VARIABLES) => Script)(VARIABLES);
    return (record) => {
      try {
        return run(record);
      } catch (error) {
        throw new Error(describeForeign(error, source));
      }
    };
  },
};

const language: OptionType<true> = {
  expected: 'jsr223.graal.js or javascript',
  parse(written) {
    if (/^(?:jsr223\.)?(?:graal\.js|js|javascript|nashorn)$/i.test(written.trim())) return true;
    throw new Error(
      'Tailrace runs neither Groovy nor WebAssembly. Set jsr223.graal.js, and check that the ' +
        "expression is JavaScript; one such as value.op == 'u' is both",
    );
  },
};

export const scriptOptions = {
  language: { key: 'language', type: language, doc: 'JavaScript is the only one.' },
  topics: { key: 'topic.regex', type: pattern, doc: 'Records of other topics pass unevaluated.' },
  nulls: {
    key: 'null.handling.mode',
    type: oneOf('keep', 'drop', 'evaluate'),
    default: 'keep',
    doc: 'What becomes of a record with a null value.',
  },
} as const;

export function scripted(
  { topics, nulls }: Values<typeof scriptOptions>,
  evaluate: (record: ChangeRecord) => ChangeRecord | null,
): Transform {
  const isConcerned = memoizeBy((topic: string) => topics?.test(topic) ?? true);
  return {
    apply(record) {
      if (!isConcerned(record.topic)) return record;
      if (record.value === null && nulls !== 'evaluate') return nulls === 'keep' ? record : null;
      try {
        return evaluate(record);
      } catch (error) {
        // Debezium skips truncates, so an expression may count on `before` or `after`.
        if (record.kind === 'truncate') return record;
        throw error;
      }
    },
  };
}

/** Numbers are JS numbers wherever that is exact, so that `===` and `>` work on them. */
function present(schema: Schema, value: Value): unknown {
  if (value === null) return null;
  if (schema.type === 'struct') return new (accessorFor(schema))(value as Struct);
  if (schema.type === 'array') return (value as Value[]).map((item) => present(schema.items, item));
  if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : value;
  if (!isDecimal(schema)) return value;
  const text = decimalText(schema, value as Buffer);
  return text.replace(/\D/g, '').replace(/^0+|0+$/g, '').length <= 15 ? Number(text) : text;
}

const STRUCT = Symbol('struct');
const GETTERS = ['', 'WithoutDefault', 'Struct', 'String', 'Boolean', 'Bytes', 'Array', 'Map']
  .concat('Int8', 'Int16', 'Int32', 'Int64', 'Float32', 'Float64')
  .map((type) => `get${type}`);

/** A class whose properties decode a field each, with the methods of Connect's Struct. */
const accessorFor = memoize((schema: StructSchema): new (struct: Struct) => object => {
  class Accessor {
    readonly [STRUCT]: Struct;
    constructor(struct: Struct) {
      this[STRUCT] = struct;
    }
  }
  const define = (name: string, descriptor: PropertyDescriptor): unknown =>
    Object.defineProperty(Accessor.prototype, name, { ...descriptor, configurable: true });
  const read = (accessor: Accessor, index: number): unknown =>
    present(schema.fields[index]!.schema, readField(accessor[STRUCT], index));
  function get(this: Accessor, name: string): unknown {
    const index = fieldIndex(schema, name);
    return index < 0 ? undefined : read(this, index);
  }
  for (const name of GETTERS) define(name, { value: get });
  define('schema', { value: () => presentSchema(schema) });
  schema.fields.forEach(({ name }, index) =>
    define(name, {
      enumerable: true,
      get(this: Accessor) {
        return read(this, index);
      },
    }),
  );
  return Accessor;
});

/** With the methods of Connect's Schema. */
const presentSchema = memoize((schema: Schema): object => {
  const fields = (schema.type === 'struct' ? schema.fields : []).map((field, index) => ({
    name: () => field.name,
    index: () => index,
    schema: () => presentSchema(field.schema),
  }));
  return {
    name: () => schema.name ?? null,
    version: () => schema.version ?? null,
    type: () => schema.type.toUpperCase(),
    isOptional: () => schema.optional,
    fields: () => fields,
    field: (name: string) => fields.find((field) => field.name() === name) ?? null,
  };
});

function presentHeaders(headers: readonly Header[]): object {
  const byName = new Map(
    headers.map(({ name, schema, value }) => [
      name,
      { schema: presentSchema(schema), value: present(schema, value) },
    ]),
  );
  return {
    get: (name: string) => byName.get(name) ?? null,
    containsKey: (name: string) => byName.has(name),
    ...Object.fromEntries(byName),
  };
}
