import { closest, distance } from 'fastest-levenshtein';
import type { KeyPattern } from './key-pattern.js';
import { dotted, type Property } from './property.js';

const MOST_EDITS = 8;
const OURS = /^(?:debezium|tailrace)\./;
/** What Kubernetes sets for a service of our name, and what Debezium's image sets. */
const NOT_A_KEY =
  /_SERVICE_HOST$|_SERVICE_PORT(?:_|$)|_PORT_\d+_(?:TCP|UDP|SCTP)|^[A-Z]+_(?:PORT|VERSION|OPTS|HOME)$/;

/** Whether it is a variable that is meant for another program. */
export function isForeign({ key, isAmbient = false }: Property): boolean {
  return isAmbient && (!/^(?:debezium|tailrace|quarkus)[._]/i.test(key) || NOT_A_KEY.test(key));
}

/** Never shows the value, nor a "key" that may be a stray secret. */
export function describeUnknown(property: Property, known: readonly KeyPattern[]): string {
  const { key, text, origin, isVariable } = property;
  const nearest = findNearest(dotted(key), known);
  const spelling = isVariable ? nearest?.key.replace(/[.-]/g, '_').toUpperCase() : nearest?.key;
  const hint = spelling === undefined ? '' : ` Did you mean ${spelling}?`;
  // Without a value, the key may be a secret on a line of its own, or run into one.
  const recognised = isVariable || (text !== '' && (nearest !== undefined || OURS.test(key)));
  const secretFamilies = known.filter((pattern) => pattern.hasSecret);
  if (!recognised || findNearest(dotted(key), secretFamilies)) {
    return `${origin}: unknown key (not shown, as it may hold a secret).${hint}`;
  }
  const shown = key
    .replace(/(?<=salt).+/is, '…')
    .replace(/[^ -~…]/gu, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);
  return `${origin}: ${shown} is not a known key.${hint}`;
}

function findNearest(key: string, known: readonly KeyPattern[]): KeyPattern | undefined {
  let nearest: KeyPattern | undefined;
  const ownLength = key.replace(/^debezium\.(?:source|sink)\./, '').length;
  let least = Math.min(2 + ownLength / 3, MOST_EDITS + 1);
  for (const pattern of known) {
    const edits = editsBetween(key, pattern);
    if (edits < least) [nearest, least] = [pattern, edits];
  }
  return nearest;
}

function editsBetween(key: string, pattern: KeyPattern): number {
  if (!pattern.isFamily) {
    const candidate = dotted(pattern.key);
    // Kafka Connect's spelling, without Debezium Server's prefix.
    if (key.includes('.') && candidate.endsWith(`.${key}`)) return 1;
    return Math.min(distance(key, candidate), lacksOneWord(key, candidate) ? 3 : Infinity);
  }
  // Anything may fill a placeholder, so each fixed word is sought among the key's words.
  const words = key.split('.');
  const fixed = dotted(pattern.key.replace(/<[^>]*>/g, '')).match(/[^.]+/g) ?? [];
  return fixed.reduce((edits, word) => edits + distance(word, closest(word, words)), 2);
}

/** As a key without its `producer.` or `source.` does. */
function lacksOneWord(key: string, candidate: string): boolean {
  const words = candidate.split('.');
  return words.some((_, index) => words.toSpliced(index, 1).join('.') === key);
}
