// The character sets that are not a form of Unicode.

/** First and last. */
export type ByteRange = readonly [number, number];

export interface LegacySet {
  /** The nearest encoding in iconv-lite. corrections.ts has where the server departs from it. */
  readonly encoding: string;
  /** The bytes that start a code of two, and those that may follow them. */
  readonly leads?: readonly ByteRange[];
  readonly trails?: readonly ByteRange[];
  /** EUC-JP also has codes of three bytes, and GB 18030 of four. */
  readonly longCodeBytes?: 3 | 4;
}

// prettier-ignore
const CODES = {
  big5: { leads: [[0xa1, 0xf9]], trails: [[0x40, 0x7e], [0xa1, 0xfe]] },
  eucJp: { leads: [[0x8e, 0x8e], [0xa1, 0xfe]], trails: [[0xa1, 0xfe]], longCodeBytes: 3 },
  eucKr: { leads: [[0x81, 0xfe]], trails: [[0x41, 0x5a], [0x61, 0x7a], [0x81, 0xfe]] },
  gb2312: { leads: [[0xa1, 0xf7]], trails: [[0xa1, 0xfe]] },
  gbk: { leads: [[0x81, 0xfe]], trails: [[0x40, 0x7e], [0x80, 0xfe]] },
  shiftJis: { leads: [[0x81, 0x9f], [0xe0, 0xfc]], trails: [[0x40, 0x7e], [0x80, 0xfc]] },
} as const;

export const LEGACY_SETS: ReadonlyMap<string, LegacySet> = new Map(
  Object.entries<LegacySet>({
    armscii8: { encoding: 'armscii8' },
    ascii: { encoding: 'ascii' },
    big5: { encoding: 'cp950', ...CODES.big5 },
    cp1250: { encoding: 'cp1250' },
    cp1251: { encoding: 'cp1251' },
    cp1256: { encoding: 'cp1256' },
    cp1257: { encoding: 'cp1257' },
    cp850: { encoding: 'cp850' },
    cp852: { encoding: 'cp852' },
    cp866: { encoding: 'cp866' },
    cp932: { encoding: 'cp932', ...CODES.shiftJis },
    dec8: { encoding: 'iso88591' },
    eucjpms: { encoding: 'eucjp', ...CODES.eucJp },
    euckr: { encoding: 'cp949', ...CODES.eucKr },
    gb18030: { encoding: 'gb18030', ...CODES.gbk, longCodeBytes: 4 },
    gb2312: { encoding: 'cp936', ...CODES.gb2312 },
    gbk: { encoding: 'cp936', ...CODES.gbk },
    geostd8: { encoding: 'georgianps' },
    greek: { encoding: 'iso88597' },
    hebrew: { encoding: 'iso88598' },
    hp8: { encoding: 'hproman8' },
    keybcs2: { encoding: 'cp437' },
    koi8r: { encoding: 'koi8r' },
    koi8u: { encoding: 'koi8u' },
    latin1: { encoding: 'cp1252' },
    latin2: { encoding: 'iso88592' },
    latin5: { encoding: 'iso88599' },
    latin7: { encoding: 'iso885913' },
    macce: { encoding: 'maccenteuro' },
    macroman: { encoding: 'macroman' },
    sjis: { encoding: 'shiftjis', ...CODES.shiftJis },
    swe7: { encoding: 'ascii' },
    tis620: { encoding: 'tis620' },
    ujis: { encoding: 'eucjp', ...CODES.eucJp },
  }),
);
