// An ENUM or SET label as the server keeps it in the column's character set.
import { decodeText } from '../charsets/index.js';
import { maxBytesPerCharacter } from './collations.js';
import type { ColumnDefinition } from './definitions.js';
import { NotUnderstood } from './dialect.js';

const HOLDS_EVERYTHING = /^(utf8mb4|utf16|utf16le|utf32|gb18030|binary)$/;
const repertoires = new Map<string, Set<string>>();

/** The server prints `?` for a character that takes four bytes. */
export function mayHideCharacters({ labels, charset = '' }: ColumnDefinition): boolean {
  return (
    labels !== undefined &&
    HOLDS_EVERYTHING.test(charset) &&
    labels.some((label) => label.includes('?'))
  );
}

export function storedLabel(written: string | Buffer, column: ColumnDefinition): string {
  const charset = column.charset!;
  const width = maxBytesPerCharacter(charset);
  const label =
    typeof written === 'string' ? narrowed(written, column, width) : decoded(written, charset);
  if (charset === 'binary') return label;
  let end = label.length;
  while (label[end - 1] === ' ') end--;
  return label.slice(0, end);
}

function decoded(bytes: Buffer, charset: string): string {
  const unit = charset === 'utf32' ? 4 : /^(ucs2|utf16)/.test(charset) ? 2 : 1;
  if (bytes.length % unit !== 0) throw new NotUnderstood(`a label is not valid ${charset}`);
  return decodeText(charset, bytes);
}

/** A character that the set lacks becomes a question mark. */
function narrowed(label: string, { name, charset = '' }: ColumnDefinition, width: number): string {
  if (HOLDS_EVERYTHING.test(charset)) return label;
  const doubtful = charset === 'swe7' ? /[^]/gu : /\P{ASCII}/gu;
  return label.replace(doubtful, (character) => {
    if (character.length > 1) return '?';
    if (charset === 'utf8mb3' || charset === 'ucs2') return character;
    if (repertoireOf(charset, width).has(character)) return character;
    if (width === 1) return '?';
    // The Asian sets put a look-alike in the place of some.
    throw new NotUnderstood(`a label of ${name} has a character that ${charset} lacks`);
  });
}

function repertoireOf(charset: string, width: number): Set<string> {
  let repertoire = repertoires.get(charset);
  if (repertoire) return repertoire;
  repertoires.set(charset, (repertoire = new Set()));
  const add = (...code: number[]) => repertoire.add(decodeText(charset, Buffer.from(code)));
  for (let lead = 0; lead <= 0xff; lead++) {
    add(lead);
    for (let trail = 0x40; width > 1 && lead > 0x80 && trail < 0xff; trail++) {
      add(lead, trail);
      if (width > 2) add(0x8f, lead, trail);
    }
  }
  // Only tis620 converts it, to one of its unassigned bytes.
  if (charset !== 'tis620') repertoire.delete('\ufffd');
  return repertoire;
}
