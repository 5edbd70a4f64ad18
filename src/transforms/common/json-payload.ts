// Expands an outbox's JSON text into a struct, with the schema that Debezium infers for it.
import { optional, type Schema, type StructSchema, type Value } from '../../record/schema.js';
import { PlainStruct } from '../../record/values.js';
import { pooledArray, pooledStruct } from './schema-pool.js';

/** JSON.parse would round long integers, make 1.0 an integer and reorder numeric keys. */
type Json = null | Scalar | Json[] | Map<string, Json>;

export interface Typed {
  readonly schema: Schema;
  readonly value: Value;
}
type Scalar = Typed;

const TOKEN = /"(?:[^"\\]+|\\.)*"|[[\]{}]|[^\s,:[\]{}"]+/g;
const [STRING, BOOLEAN, BYTES] = [optional('string'), optional('boolean'), optional('bytes')];
const [INT32, INT64, FLOAT64] = [optional('int32'), optional('int64'), optional('float64')];

/** Converters recurse into a schema. MySQL's own JSON columns allow 100. */
export const DEEPEST_PAYLOAD = 200;

export interface Expansion {
  readonly keepsNulls: boolean;
  readonly fieldName: (key: string) => string;
}

/** Undefined if the text is no JSON object or array, is too deep, or fits no schema exactly. */
export function expandJson(text: string, name: string, how: Expansion): Typed | undefined {
  try {
    if (!/^\s*[[{]/.test(text)) return undefined;
    JSON.parse(text);
    const json = parse(text.match(TOKEN)!.reverse(), how, 1);
    const schema = infer([json], name, how);
    return schema && { schema, value: valueOf(json, schema) };
  } catch {
    return undefined;
  }
}

/** The tokens are those of valid JSON, last first. */
function parse(tokens: string[], how: Expansion, depth: number): Json {
  const token = tokens.pop()!;
  if (depth > DEEPEST_PAYLOAD && (token === '[' || token === '{'))
    throw new Error('it is too deep');
  if (token === '[') {
    const items: Json[] = [];
    while (tokens.at(-1) !== ']') items.push(parse(tokens, how, depth + 1));
    tokens.pop();
    return items;
  }
  if (token === '{') {
    const members = new Map<string, Json>();
    while (tokens.at(-1) !== '}') {
      const name = how.fieldName(unquote(tokens.pop()!));
      if (members.has(name)) throw new Error('a name is repeated');
      members.set(name, parse(tokens, how, depth + 1));
    }
    tokens.pop();
    return members;
  }
  if (token === 'null') return null;
  if (token === 'true' || token === 'false') return { schema: BOOLEAN, value: token === 'true' };
  return token.startsWith('"') ? { schema: STRING, value: unquote(token) } : parseNumber(token);
}

function unquote(token: string): string {
  return token.includes('\\') ? (JSON.parse(token) as string) : token.slice(1, -1);
}

function parseNumber(token: string): Scalar {
  const value = Number(token);
  if (/[.e]/i.test(token)) {
    const digits = token.replace(/e.*|\D/gi, '').replace(/^0+|0+$/g, '');
    if (digits.length <= 17 && Number.isFinite(value)) return { schema: FLOAT64, value };
  } else if ((value | 0) === value) {
    return { schema: INT32, value: value | 0 };
  } else if (BigInt.asIntN(64, BigInt(token)) === BigInt(token)) {
    return { schema: INT64, value: BigInt(token) };
  }
  throw new Error('a number has too many digits');
}

/** One schema for all the values in one place. Undefined if they give no hint of a type. */
function infer(all: readonly Json[], name: string, how: Expansion): Schema | undefined {
  const values = all.filter((value) => value !== null);
  if (values.length === 0) return how.keepsNulls && all.length > 0 ? BYTES : undefined;
  if (values.every((value) => value instanceof Map)) return inferStruct(values, name, how);
  if (values.every((value) => Array.isArray(value))) {
    const items = values.flat();
    const schema = infer(items, name, how);
    if (!schema && items.length > 0) throw new Error('an array holds only nulls');
    return schema && pooledArray(schema);
  }
  const { schema } = values[0] as Scalar;
  if (schema && values.every((value) => (value as Scalar).schema === schema)) return schema;
  throw new Error('an array holds several types');
}

function inferStruct(objects: Map<string, Json>[], name: string, how: Expansion): StructSchema {
  const byKey = new Map<string, Json[]>();
  for (const object of objects) {
    for (const [key, value] of object) {
      const values = byKey.get(key);
      if (values) values.push(value);
      else byKey.set(key, [value]);
    }
  }
  const fields = [...byKey].flatMap(([key, values]) => {
    const schema = infer(values, `${name}.${key}`, how);
    return schema ? [{ name: key, schema }] : [];
  });
  return pooledStruct({ name, optional: true }, fields);
}

function valueOf(json: Json, schema: Schema): Value {
  if (json === null) return null;
  if (schema.type === 'array') return (json as Json[]).map((item) => valueOf(item, schema.items));
  if (schema.type !== 'struct') return (json as Scalar).value;
  const members = json as Map<string, Json>;
  const values = schema.fields.map((field) =>
    valueOf(members.get(field.name) ?? null, field.schema),
  );
  return new PlainStruct(schema, values);
}
