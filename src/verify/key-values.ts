// A key's values as JSON tokens, which is how a topic holds them and how a repair sends them.
import { JsonWriter } from '../converters/json/writer.js';
import type { Field, Schema, Value } from '../record/schema.js';
import { decimalBytes, isDecimal } from '../record/decimal.js';

const writer = new JsonWriter({ numericDecimals: false, replaceNullWithDefault: false });

export function tokensOf(fields: readonly Field[], key: readonly Value[]): string[] {
  return fields.map(({ schema }, index) =>
    writer.render(() => writer.value(schema, key[index]!)).toString(),
  );
}

/** Undefined unless each token is a value of its field. */
export function valuesOf(
  fields: readonly Field[],
  tokens: readonly (string | undefined)[],
): Value[] | undefined {
  if (tokens.length !== fields.length || tokens.includes(undefined)) return undefined;
  const values = fields.map(({ schema }, index) => valueOf(schema, tokens[index]!));
  return values.includes(undefined) ? undefined : (values as Value[]);
}

function valueOf(schema: Schema, token: string): Value | undefined {
  if (token === 'null') return schema.optional ? null : undefined;
  const isQuoted = token.startsWith('"');
  const text = isQuoted ? unquoted(token) : token;
  if (text === undefined) return undefined;
  switch (schema.type) {
    case 'string':
      return text;
    case 'boolean':
      return text === 'true' || (text === 'false' ? false : undefined);
    case 'bytes':
      if (isQuoted) return Buffer.from(text, 'base64');
      return isDecimal(schema) ? decimalBytes(schema, text) : undefined;
    case 'float32':
    case 'float64':
      if (!Number.isFinite(Number(text))) return undefined;
      return schema.type === 'float32' ? Math.fround(Number(text)) : Number(text);
    case 'struct':
    case 'array':
    case 'map':
      return undefined;
    default:
      if (!/^-?\d{1,20}$/.test(text)) return undefined;
      if (Number.isSafeInteger(Number(text))) return Number(text);
      return schema.type === 'int64' ? BigInt(text) : undefined;
  }
}

function unquoted(token: string): string | undefined {
  try {
    return JSON.parse(token) as string;
  } catch {
    return undefined;
  }
}
