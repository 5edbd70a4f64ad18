// Character sets by name.
import { NotUnderstood } from './dialect.js';

const BY_WIDTH = [
  'armscii8 ascii binary cp1250 cp1251 cp1256 cp1257 cp850 cp852 cp866 dec8 geostd8 greek hebrew ' +
    'hp8 keybcs2 koi8r koi8u latin1 latin2 latin5 latin7 macce macroman swe7 tis620',
  'big5 cp932 euckr gb2312 gbk sjis ucs2',
  'eucjpms ujis utf8mb3',
  'gb18030 utf16 utf16le utf32 utf8mb4',
];
const WIDTHS = new Map(
  BY_WIDTH.flatMap((names, index) => names.split(' ').map((name) => [name, index + 1] as const)),
);

/** In lower case, with `utf8` as `utf8mb3`. */
export function charsetNamed(name: string): string {
  const lower = name.toLowerCase();
  return lower === 'utf8' ? 'utf8mb3' : lower;
}

/** Undefined for those that fit several sets, such as MariaDB's `uca1400_ai_ci`. */
export function charsetOfCollation(collation: string): string | undefined {
  const charset = charsetNamed(collation.split('_', 1)[0]!);
  return charset === 'uca1400' || charset === 'default' ? undefined : charset;
}

export function maxBytesPerCharacter(charset: string): number {
  const width = WIDTHS.get(charset);
  if (width === undefined) throw new NotUnderstood(`the character set ${charset} is not known`);
  return width;
}
