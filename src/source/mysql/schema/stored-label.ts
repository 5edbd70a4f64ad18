import type { ColumnDefinition } from './definitions.js';
import { NotUnderstood } from './dialect.js';

/** An ENUM or SET label as the server keeps it in the column's character set. */
export function storedLabel(written: string | Buffer, column: ColumnDefinition): string {
  const charset = column.charset!;
  let label = typeof written === 'string' ? written : decoded(written, column);
  if (charset === 'binary') return label;
  if (charset === 'utf8mb3' || charset === 'ucs2') {
    label = label.replace(/[\u{10000}-\u{10ffff}]/gu, '?');
  }
  let end = label.length;
  while (label[end - 1] === ' ') end--;
  return label.slice(0, end);
}

function decoded(bytes: Buffer, { name, charset = '' }: ColumnDefinition): string {
  const isPlain = bytes.every((byte) => byte < 128) && !/^(ucs2|utf16|utf32|swe7)/.test(charset);
  if (isPlain || charset.startsWith('utf8')) return bytes.toString();
  throw new NotUnderstood(`${name} has a label that is given as ${charset} bytes`);
}
