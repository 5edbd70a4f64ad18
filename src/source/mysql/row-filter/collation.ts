// Text equality as a collation defines it. The weights come from the server, which alone knows
// them; only those of the characters that could match a filter's strings are fetched.
import type { Session } from '../server/session.js';
import { textLiteral } from '../server/sql.js';

export interface Collation {
  /** The same for a text and one of the filter's strings exactly if the server finds them equal. */
  keyOf(text: string): string;
  /** Puts one character in place of all that LIKE takes for equal to it. */
  fold(text: string): string;
}

const BY_CODE = /^(?:utf8(?:mb[34])?|latin1|ascii)_(?:0900_|nopad_)?bin$/;
/** In these, a text's weight is that of its characters, one after another. */
const BY_CHARACTER =
  /^(?:(?:utf8(?:mb[34])?|latin1|ascii)_(?:general|swedish(?<=latin1_swedish)|unicode|unicode_520)(?:_nopad)?_ci|utf8mb4_0900_ai_ci)$/;
/** Likewise within Latin script, but for the pairs below. */
const BY_CHARACTER_IN_LATIN = /^utf8mb[34]_uca1400(?:_nopad)?_ai_ci$/;
const PAIRS = ['l\u00b7', 'L\u00b7', 'l\u0387', 'L\u0387'];

/** The planes in which the newer collations give some characters the weight of others. */
const PLANES = [0, 1, 2, 14];
/** Stands for the other planes, whose characters some collations all take for one. */
const FAR_CHARACTER = 0x10fffd;
/** Is no hexadecimal digit, so it equals no weight. */
const NO_MATCH = '?';

/** Throws an Error with the reason if these strings cannot be compared exactly. */
export async function learnCollation(
  session: Session,
  name: string,
  texts: readonly string[],
): Promise<Collation> {
  const isLatin = texts.every((text) => /^[\0-\u024f]*$/.test(text));
  if (
    ![BY_CODE, BY_CHARACTER, ...(isLatin ? [BY_CHARACTER_IN_LATIN] : [])].some((is) =>
      is.test(name),
    )
  ) {
    throw new Error(`its collation, ${name}, cannot be reproduced exactly for these strings`);
  }
  const collated = (sql: string): string =>
    `CONVERT(${sql} USING ${name.split('_')[0]}) COLLATE ${name}`;
  const all = `${texts.join(' ')} `;
  const [pads, stored] = (
    await session.query(
      `SELECT ${collated("'a'")} = ${collated("'a '")}, HEX(CONVERT(${collated(textLiteral(all))} USING utf8mb4))`,
    )
  )[0]!;
  if (Buffer.from(stored!, 'hex').toString() !== all) {
    throw new Error('its character set cannot hold one of the strings that it is compared with');
  }
  if (BY_CODE.test(name)) {
    return {
      keyOf: (text) => (pads === '1' ? withoutTrailing(text, ' ') : text),
      fold: (text) => text,
    };
  }

  const weight = (sql: string): string => `WEIGHT_STRING(${collated(sql)})`;
  const list = (numbers: readonly number[]): string =>
    `(${numbers.map((number) => `SELECT ${number} AS n`).join(' UNION ALL ')})`;
  const digits = list(Array.from({ length: 16 }, (_, digit) => digit));
  const planes = /^utf8mb4.*(?:0900|520|1400)/.test(name) ? PLANES : [0];
  const own = [...new Set(all)].map((character) => character.codePointAt(0)!);
  const codes =
    `SELECT p.n * 65536 + a.n * 4096 + b.n * 256 + c.n * 16 + d.n AS n FROM ` +
    `${list(planes)} p, ${digits} a, ${digits} b, ${digits} c, ${digits} d ` +
    `UNION ALL SELECT n FROM ${list([FAR_CHARACTER, ...own])} own`;
  const each = weight('CHAR(n USING utf32)');
  // The LIMIT keeps MySQL from pushing the condition down, which garbles its literals.
  const rows = await session.query(
    `SELECT n, HEX(${each}) FROM (${codes} LIMIT 1000000) codes WHERE n NOT BETWEEN 55296 AND 57343 ` +
      `AND LOCATE(${each}, ${weight(textLiteral([...new Set(all)].join(' ') + all))}) > 0`,
  );
  const weights = new Map(rows.map(([code, hex]) => [String.fromCodePoint(Number(code)), hex!]));
  if (own.some((code) => !weights.has(String.fromCodePoint(code)))) {
    throw new Error('the server gave no weight for one of the characters');
  }
  const [pairs] = await session.query(
    `SELECT ${PAIRS.map((pair) => `HEX(${weight(textLiteral(pair))})`).join()}`,
  );
  // A pair that weighs as its first character alone.
  const contracted = PAIRS.filter((pair, index) => pairs![index] === weights.get(pair[0]!));
  return weighing(weights, planes, contracted, pads === '1');
}

function weighing(
  weights: ReadonlyMap<string, string>,
  planes: readonly number[],
  contracted: readonly string[],
  pads: boolean,
): Collation {
  const far = weights.get(String.fromCodePoint(FAR_CHARACTER));
  const weightOf = (character: string): string | undefined =>
    weights.get(character) ??
    (far !== undefined && !planes.includes(character.codePointAt(0)! >> 16) ? far : undefined);
  const representatives = new Map([...weights].map(([character, weight]) => [weight, character]));
  const space = weights.get(' ')!;
  return {
    keyOf(given) {
      let text = given;
      for (const pair of contracted) text = text.replaceAll(pair, pair[0]!);
      let key = '';
      for (const character of text) {
        const weight = weightOf(character);
        if (weight === undefined) return NO_MATCH;
        key += weight;
      }
      return pads ? withoutTrailing(key, space) : key;
    },
    fold(text) {
      let folded = '';
      for (const character of text) {
        folded += representatives.get(weightOf(character) ?? NO_MATCH) ?? character;
      }
      return folded;
    },
  };
}

function withoutTrailing(text: string, unit: string): string {
  let end = text.length;
  while (end > 0 && text.endsWith(unit, end)) end -= unit.length;
  return text.slice(0, end);
}

/** Matches folded text. Each `%` commits to its first match, so that no pattern takes long. */
export function likeRegex(pattern: string, fold: (text: string) => string): RegExp {
  const runs = [''];
  for (const [token, escaped] of pattern.matchAll(/\\(.)|./gsu)) {
    if (token === '%') runs.push('');
    else if (token === '_') runs[runs.length - 1] += '.';
    else
      runs[runs.length - 1] += `\\u{${fold(escaped ?? token)
        .codePointAt(0)!
        .toString(16)}}`;
  }
  const middle = runs.slice(1, -1).map((run, index) => `(?=(.*?${run}))\\${index + 1}`);
  const last = runs.length > 1 ? `.*${runs.at(-1)}` : '';
  return new RegExp(`^${runs[0]}${middle.join('')}${last}$`, 'su');
}
