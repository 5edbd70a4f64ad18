// Masks, hashes and truncation. Each replaces a field's decoder, so nothing later sees the value.
import type { FamilyMember } from '../../../config/option.js';
import { FatalError } from '../../../errors.js';
import { withParameters } from '../columns/codec.js';
import type { Value } from '../../../record/schema.js';
import { catchValue, writeValue } from '../../../record/values.js';
import { matchesAny } from '../filter.js';
import { lengthOf } from '../schema/change-record.js';
import type { ColumnDefinition } from '../schema/definitions.js';
import type { ColumnOptions } from './column-options.js';
import { digestNamed, hasher } from './hashes.js';
import type { MappedField } from './mapped-field.js';

const TEXT_TYPES = /char$|text$|^enum$|^set$/;
const CUTTABLE_TYPES = /char$|text$|binary$|blob$|^enum$|^set$|^json$/;
const SIZED_TYPES = /char$|binary$/;

/** Those of the rules that match one column. */
interface Redaction {
  readonly mask: string | undefined;
  readonly hash: ((text: string) => string) | undefined;
  readonly longest: number | undefined;
}

export function redactedPatterns(options: ColumnOptions): RegExp[] {
  const { masks, hashes, javaHashes, truncations } = options;
  return [...masks, ...hashes, ...javaHashes, ...truncations].flatMap(({ value }) => value);
}

/** `names` are all that the column goes by. Undefined if it is sent as it is. */
export function redactionOf(
  { type, length }: ColumnDefinition,
  names: readonly string[],
  options: ColumnOptions,
): Redaction | undefined {
  const matching = (rules: readonly FamilyMember<readonly RegExp[]>[]) =>
    rules.filter(({ value }) => names.some((name) => matchesAny(value, name)));
  const [mask] = matching(options.masks).map(({ parts }) => '*'.repeat(Number(parts[0])));
  const hashers = (version: 1 | 2, rules: ColumnOptions['hashes']) =>
    matching(rules).map(({ parts }) => hasher(version, digestNamed(parts[0]!)!, parts[1]!));
  const [hash] = [...hashers(1, options.javaHashes), ...hashers(2, options.hashes)];
  const limit = Math.min(...matching(options.truncations).map(({ parts }) => Number(parts[0])));
  const longest = limit < (SIZED_TYPES.test(type) ? length! : Infinity) ? limit : undefined;
  return (mask ?? hash ?? longest) === undefined ? undefined : { mask, hash, longest };
}

/** For the row. `id` names the column in a refusal. */
export function redactedField(
  field: MappedField,
  column: ColumnDefinition,
  id: string,
  { mask, hash, longest = Infinity }: Redaction,
): MappedField {
  const isHidden = (mask ?? hash) !== undefined;
  if (!(isHidden ? TEXT_TYPES : CUTTABLE_TYPES).test(column.type)) {
    throw new FatalError(
      `${id} is ${column.type.toUpperCase()}, which cannot be ${isHidden ? 'masked or hashed' : 'truncated'}.`,
      'Narrow the pattern, or leave the column out with column.exclude.list.',
    );
  }
  const parameter: Record<string, string> = isHidden
    ? { masked: 'true' }
    : { truncateLength: `${longest}` };
  const marked = { ...field, schema: withParameters(field.schema, parameter), isRedacted: true };
  if (mask !== undefined) {
    return {
      ...marked,
      decoder: () => (_buffer, _start, _end, writer) => writer.string(mask),
      whenNull: mask,
      whenAbsent: field.whenAbsent === undefined ? undefined : mask,
    };
  }
  if (!hash) return converting(marked, (value) => cut(value as string | Buffer, longest));
  const size = Math.min(lengthOf(column) || Infinity, longest);
  return converting(marked, (value) => hash(value as string).slice(0, size));
}

/** For the key, where only a whole hash keeps rows apart. */
export function redactedKeyField(
  field: MappedField,
  column: ColumnDefinition,
  id: string,
  redaction: Redaction,
): MappedField {
  const { mask, hash, longest } = redaction;
  if (!hash || (mask ?? longest) !== undefined) {
    throw new FatalError(
      `${id} is part of the key, so ${mask === undefined ? 'truncating' : 'masking'} it would merge different rows.`,
      'Hash it with column.mask.hash.v2 instead, narrow the pattern, or choose another key with message.key.columns.',
    );
  }
  const { schema } = redactedField(field, column, id, redaction);
  return converting({ ...field, schema }, (value) => hash(value as string));
}

function converting(field: MappedField, convert: (value: Value) => Value): MappedField {
  return {
    ...field,
    decoder(wire) {
      const decode = field.decoder(wire);
      return (buffer, start, end, writer) => {
        const value = catchValue((catcher) => decode(buffer, start, end, catcher));
        writeValue(field.schema, convert(value), writer);
      };
    },
  };
}

/** Text is counted in UTF-16 units, as in Java, but never ends in half a character. */
function cut(value: string | Buffer, longest: number): Value {
  if (typeof value !== 'string') return value.subarray(0, longest);
  const splitsPair = (value.codePointAt(longest - 1) ?? 0) > 0xffff;
  return value.slice(0, splitsPair ? longest - 1 : longest);
}
