// What the server silently makes of a column once its character set is known.
import { maxBytesPerCharacter } from './collations.js';
import { noteSpelling } from './data-type.js';
import type { ColumnSpec } from './data-type.js';
import type { ColumnDefinition, ColumnType } from './definitions.js';
import { NotUnderstood } from './dialect.js';
import type { ServerTraits } from './dialect.js';
import { storedLabel } from './stored-label.js';

const LARGE_TYPES = [
  { text: 'tinytext', blob: 'tinyblob', bytes: 2 ** 8 - 1 },
  { text: 'text', blob: 'blob', bytes: 2 ** 16 - 1 },
  { text: 'mediumtext', blob: 'mediumblob', bytes: 2 ** 24 - 1 },
  { text: 'longtext', blob: 'longblob', bytes: 2 ** 32 - 1 },
] as const;
const BINARY_TWINS = new Map<ColumnType, ColumnType>([
  ['char', 'binary'],
  ['varchar', 'varbinary'],
  ...LARGE_TYPES.map(({ text, blob }) => [text, blob] as const),
]);
const MAX_VARCHAR_BYTES = { mysql: 65_535, mariadb: 65_532 };

export interface CharsetContext {
  readonly traits: ServerTraits;
  /** The table's default. */
  readonly charset: string;
  /** From CONVERT TO, which overrides even a character set that the column names. */
  readonly converted?: string;
}

/** Completes a column that a statement declares. */
export function storedColumn(
  spec: ColumnSpec,
  context: CharsetContext,
  replaced?: ColumnDefinition,
): ColumnDefinition {
  const { column, labels } = spec;
  if (labels || BINARY_TWINS.has(column.type)) {
    const own = column.charset ?? context.charset;
    column.charset = own === 'binary' ? own : (context.converted ?? own);
  } else if (column.charset) {
    delete column.charset;
  }
  if (labels) column.labels = labels.map((label) => storedLabel(label, column));
  const isSized = column.type === 'text' || column.type === 'blob';
  const { flavour, version } = context.traits;
  let characters = isSized ? column.length : undefined;
  // Beside CONVERT TO, MySQL sizes a redefined column by the one it replaces, whatever is asked for.
  if (replaced && context.converted && flavour === 'mysql' && version >= 80000) {
    if (/^(tiny|medium)?(text|blob)$/.test(column.type)) characters ??= charactersIn(replaced);
  }
  return fitted(column, characters, context.traits);
}

function charactersIn({ name, type, charset = 'binary', length }: ColumnDefinition): number {
  const bytes = LARGE_TYPES.find(({ text, blob }) => type === text || type === blob)?.bytes;
  if (bytes) return Math.floor(bytes / maxBytesPerCharacter(charset));
  if (/(char|binary)$/.test(type)) return length!;
  throw new NotUnderstood(`the size of ${name} after CONVERT TO cannot be told`);
}

/** An existing column after CONVERT TO, which keeps room for as many characters as before. */
export function convertedColumn(
  column: ColumnDefinition,
  charset: string,
  traits: ServerTraits,
): ColumnDefinition {
  const old = column.charset;
  if (old === undefined || old === 'binary' || old === charset) return column;
  for (const label of column.labels ?? []) {
    if (column.hasDoubtfulLabels || !keepsItsBytes(label, old, charset)) {
      throw new NotUnderstood(`CONVERT TO may have changed the labels of ${column.name}`);
    }
  }
  const characters = column.type.endsWith('text') ? charactersIn(column) : undefined;
  const converted = { ...column, charset };
  if (column.spelling?.charset) noteSpelling(converted, { charset });
  const result = fitted(converted, characters, traits);
  // From ucs2, MySQL may pick a smaller type than the characters need.
  if (old === 'ucs2' && traits.flavour === 'mysql' && result.type !== column.type) {
    throw new NotUnderstood(`the size of ${column.name} after CONVERT TO cannot be told`);
  }
  return result;
}

/** The server keeps a label's bytes and reads them in the new character set. */
function keepsItsBytes(label: string, from: string, to: string): boolean {
  if ([from, to].some((charset) => /^(ucs2|utf16|utf32)/.test(charset))) return false;
  if (/^\p{ASCII}*$/u.test(label)) return true;
  return from.startsWith('utf8') && to.startsWith('utf8') && !/[\u{10000}-\u{10ffff}]/u.test(label);
}

/** Picks the type that holds so many characters, and the binary twin of a text type. */
function fitted(
  column: ColumnSpec['column'],
  characters: number | undefined,
  traits: ServerTraits,
): ColumnDefinition {
  const width = column.charset ? maxBytesPerCharacter(column.charset) : 1;
  const isVarying = column.type === 'varchar' || column.type === 'varbinary';
  if (isVarying && column.length! * width > MAX_VARCHAR_BYTES[traits.flavour]) {
    characters = column.length;
  }
  if (characters) {
    const needed = characters * width;
    const large = LARGE_TYPES.find(({ bytes }) => needed <= bytes) ?? LARGE_TYPES[3];
    column.type = column.charset ? large.text : large.blob;
  }
  if (column.charset === 'binary' && !column.labels) {
    column.type = BINARY_TWINS.get(column.type)!;
    delete column.charset;
  }
  return column;
}
