import convict from 'convict';
import { messageOf, reasonOf } from '../errors.js';
import type { Option } from './option.js';
import { assertBare } from './slips.js';

/** One key to validate. */
export interface Field {
  readonly option: Option;
  /** Starts a message about it. */
  readonly label: string;
  /** Expanded, or undefined if the key is not set. */
  readonly text?: string;
  /** The value as messages may show it. */
  readonly shown?: string | undefined;
}

/** Applies defaults and types. Values are in the order of the fields, undefined where wrong. */
export function validate(fields: readonly Field[]): { values: unknown[]; problems: string[] } {
  const values: unknown[] = [];
  // Convict nests on dots, and a key such as `offset.storage` is also a parent, so it gets numbers.
  const schema = fields.map((field, index): [number, convict.SchemaObj<string | null>] => [
    index,
    {
      default: field.option.default ?? null,
      // Keeps convict from adding the value to a message of ours.
      sensitive: true,
      format(text: string | null) {
        values[index] = parse(field, text);
      },
    },
  ]);
  const config = convict<Record<string, string | null>>(Object.fromEntries(schema), {
    env: {},
    args: [],
  });
  for (const [index, { text }] of fields.entries()) {
    if (text !== undefined) config.set(String(index), text);
  }
  try {
    config.validate({ allowed: 'strict' });
    return { values, problems: [] };
  } catch (error) {
    return {
      values,
      problems: messageOf(error)
        .split(/^\d+: /m)
        .slice(1)
        .map(trimmed),
    };
  }
}

function trimmed(text: string): string {
  return text.trim();
}

function parse({ option, label, shown }: Field, text: string | null): unknown {
  if (text === null) {
    if (option.required) throw new Error(`${label} is required. ${option.doc}`);
    return undefined;
  }
  let reason = '';
  try {
    const value = option.type.parse(text);
    if (value !== undefined) return value;
    assertBare(text);
  } catch (error) {
    // A parser's complaint may quote its input.
    const quotesSecret = option.secret && error instanceof SyntaxError;
    if (!quotesSecret) reason = `: ${reasonOf(error)}`;
  }
  const found = shown === undefined ? '' : `, not ${JSON.stringify(shown)}`;
  throw new Error(`${label} must be ${option.type.expected}${found}${reason}.`);
}
