// Java's SimpleDateFormat patterns, in UTC and English.
import { escapeRegExp } from '../../config/key-pattern.js';

const MONTHS =
  'January February March April May June July August September October November December'.split(
    ' ',
  );
const DAYS = 'Sunday Monday Tuesday Wednesday Thursday Friday Saturday'.split(' ');

/** What has been read, by pattern letter. */
type Reading = Record<string, number>;

interface Element {
  readonly source: string;
  format(date: Date): string;
  read?(text: string, into: Reading): void;
}

const NUMBERS: Record<string, (date: Date) => number> = {
  y: (date) => date.getUTCFullYear(),
  M: (date) => date.getUTCMonth() + 1,
  d: (date) => date.getUTCDate(),
  H: (date) => date.getUTCHours(),
  h: (date) => date.getUTCHours() % 12 || 12,
  m: (date) => date.getUTCMinutes(),
  s: (date) => date.getUTCSeconds(),
  S: (date) => date.getUTCMilliseconds(),
};

export class DateFormat {
  private readonly elements: readonly Element[];
  private readonly regex: RegExp;

  /** Throws if the pattern has a letter that is not supported. */
  constructor(pattern: string) {
    const tokens = pattern.match(/'(?:[^']|'')*'|([a-zA-Z])\1*|./gs) ?? [];
    this.elements = tokens.map((token, index) => elementOf(token, tokens[index + 1] ?? ''));
    // As in Java, text after the pattern's end is not read.
    this.regex = new RegExp(`^${this.elements.map(({ source }) => `(${source})`).join('')}`, 'i');
  }

  format(millis: number): string {
    const date = new Date(millis);
    if (Number.isNaN(date.getTime())) throw new Error('the time is out of range.');
    let text = '';
    for (const element of this.elements) text += element.format(date);
    return text;
  }

  parse(text: string): number {
    const match = this.regex.exec(text);
    const read: Reading = {};
    if (match) this.elements.forEach((element, index) => element.read?.(match[index + 1]!, read));
    const { y = 1970, M = 1, d = 1, H, h = 0, a = 0, m = 0, s = 0, S = 0, offset = 0 } = read;
    const date = new Date(0);
    date.setUTCFullYear(y, M - 1, d);
    const exists = date.getUTCMonth() === M - 1 && (H ?? h) < 24 && m < 60 && s < 60;
    if (!match || !exists) throw new Error('the text is not a time in the given format.');
    return date.setUTCHours(H ?? (h % 12) + a * 12, m - offset, s, S);
  }
}

function elementOf(token: string, next: string): Element {
  const { 0: letter = '', length } = token;
  if (token === "'") throw new Error('a quote is never closed');
  if (!/[a-zA-Z]/.test(letter)) {
    const text = letter === "'" ? token.slice(1, -1).replaceAll("''", "'") || "'" : token;
    return { source: escapeRegExp(text), format: () => text };
  }
  if (letter === 'M' && length >= 3) return named('M', MONTHS, length, (at) => at.getUTCMonth(), 1);
  if (letter === 'E') return named('E', DAYS, length, (at) => at.getUTCDay());
  if (letter === 'a') return named('a', ['AM', 'PM'], 4, (at) => Math.floor(at.getUTCHours() / 12));
  if (letter === 'X' || letter === 'Z' || (letter === 'z' && length < 4)) return zone(letter);
  const get = NUMBERS[letter];
  if (!get) throw new Error(`the pattern letter ${letter} is not supported`);
  const isShortYear = token === 'yy';
  return {
    source: next.charAt(0) in NUMBERS ? `\\d{${length}}` : '\\d+',
    format: (date) => String(isShortYear ? get(date) % 100 : get(date)).padStart(length, '0'),
    read(text, into) {
      // Java would take six digits of a fraction for that many milliseconds.
      const value = Number(letter === 'S' ? text.slice(0, 3) : text);
      into[letter] = isShortYear && text.length === 2 ? nearYear(value) : value;
    },
  };
}

/** Within 80 years before now and 20 after. */
function nearYear(twoDigits: number): number {
  const earliest = new Date().getUTCFullYear() - 80;
  return earliest + ((twoDigits - (earliest % 100) + 100) % 100);
}

function named(
  letter: string,
  names: readonly string[],
  length: number,
  indexOf: (date: Date) => number,
  first = 0,
): Element {
  const short = names.map((name) => name.slice(0, 3));
  return {
    source: [...names, ...short].join('|'),
    format: (date) => (length < 4 ? short : names)[indexOf(date)]!,
    read(text, into) {
      const start = text.slice(0, 3).toLowerCase();
      into[letter] = first + short.findIndex((name) => name.toLowerCase() === start);
    },
  };
}

function zone(letter: 'X' | 'Z' | 'z'): Element {
  return {
    source: '(?:GMT)?[+-]\\d\\d(?::?\\d\\d)?|Z|UTC|GMT',
    format: () => ({ X: 'Z', Z: '+0000', z: 'UTC' })[letter],
    read(text, into) {
      const [, sign, hours = 0, minutes = 0] = /([+-])(\d\d):?(\d\d)?/.exec(text) ?? [];
      into.offset = (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes));
    },
  };
}
