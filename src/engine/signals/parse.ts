// Debezium's signals, as every channel carries them. Parsing is strict, because a misspelt
// `additional-conditions` would otherwise reload a whole table.
import { closest, distance } from 'fastest-levenshtein';
import { compileWholeMatch } from '../../config/java-regex.js';
import { messageOf } from '../../errors.js';
import { type Signal, SignalRefused, type SnapshotRequest } from '../../source/signal.js';

export const MOST_SIGNAL_BYTES = 256 << 10;
export const LONGEST_ID = 256;
/** As deep as MySQL's JSON goes. A signal needs four levels. */
const DEEPEST = 100;
/** Far past these, compiling a pattern overflows V8's stack, which can end the process. */
const LONGEST_PATTERN = 4096;
const MOST_GROUPS = 100;
const LONGEST_QUOTE = 80;
const TYPES = ['execute-snapshot', 'stop-snapshot', 'pause-snapshot', 'resume-snapshot', 'log'];
const TABLES_EXAMPLE = '{"data-collections": ["shop.orders"]}';
const CONDITIONS_EXAMPLE =
  '"additional-conditions": [{"data-collection": "shop.orders", "filter": "id > 100"}]';

type Fields = Readonly<Record<string, unknown>>;

/** Undefined for what is not meant for us. Throws SignalRefused, whose text quotes no condition. */
export function parseSignal(id: string, type: string, data: string | null): Signal | undefined {
  const kind = type.trim().toLowerCase();
  // Debezium's watermarks, which one that runs beside us writes to the same table.
  if (kind === 'snapshot-window-open' || kind === 'snapshot-window-close') return undefined;
  if (id.length > LONGEST_ID) refuse(`Its id is longer than ${LONGEST_ID} characters.`);
  switch (kind) {
    case 'execute-snapshot':
      return snapshotRequest(id, parseObject(data, 'Its data'));
    case 'stop-snapshot': {
      const fields = only(parseObject(data, 'Its data'), ['data-collections', 'type']);
      // Checked for its spelling alone: either kind of snapshot is stopped.
      isBlocking(fields);
      const tables = tablesOf(fields);
      return tables.length > 0 ? { type: kind, id, tables } : { type: kind, id };
    }
    case 'pause-snapshot':
    case 'resume-snapshot':
      // Debezium's manual passes `data-collections` here, though it pauses them all.
      parseObject(data, 'Its data');
      return { type: kind, id };
    case 'log': {
      const message = optionalText(parseObject(data, 'Its data'), 'message');
      return message ? { type: kind, id, message } : refuse('It needs {"message": "…"} as data.');
    }
    case 'set-binlog-position':
      return refuse(
        'set-binlog-position is not obeyed; stop the gateway and run `tailrace position set`.',
      );
    case 'schema-changes':
      return refuse('schema-changes is not obeyed: definitions come from the binlog and server.');
    default:
      return refuse(`Its type ${quote(type)} is not known. ${hint(kind, TYPES)}`);
  }
}

/** `{"id", "type", "data"}`, where `data` is an object or a string that holds one. */
export function parseSignalMessage(json: string, defaultId: string): Signal | undefined {
  assertSignalSize(Buffer.byteLength(json), 'It');
  // What decoding makes of other bytes; a condition with it would quietly match nothing.
  if (json.includes('\ufffd')) refuse('It is not in UTF-8.');
  const message = parseObject(json, 'It');
  const { id, data } = only(message, ['id', 'type', 'data', 'additionalData']);
  const type = optionalText(message, 'type') ?? refuse(`It has no "type". ${hint('', TYPES)}`);
  const name = typeof id === 'number' ? String(id) : optionalText(message, 'id');
  const text = typeof data === 'string' ? data : JSON.stringify(data ?? null);
  return parseSignal(name ?? defaultId, type, text);
}

function snapshotRequest(id: string, given: Fields): SnapshotRequest {
  if ('additional-condition' in given) {
    refuse(`"additional-condition" was replaced by ${CONDITIONS_EXAMPLE}.`);
  }
  const fields = only(given, [
    'data-collections',
    'type',
    'additional-conditions',
    'surrogate-key',
  ]);
  const tables = tablesOf(fields);
  if (tables.length === 0) refuse(`It names no table; give it data such as ${TABLES_EXAMPLE}.`);
  const surrogateKey = optionalText(fields, 'surrogate-key');
  return {
    type: 'execute-snapshot',
    id,
    tables,
    blocking: isBlocking(fields),
    conditions: conditionsOf(fields),
    ...(surrogateKey === undefined ? {} : { surrogateKey }),
  };
}

function tablesOf(fields: Fields): string[] {
  const list = fields['data-collections'] ?? [];
  if (!Array.isArray(list) || !list.every((item) => typeof item === 'string' && item.trim())) {
    refuse(`"data-collections" must be a list of names or patterns, as in ${TABLES_EXAMPLE}.`);
  }
  return (list as string[]).map(checkedPattern);
}

function conditionsOf(fields: Fields): SnapshotRequest['conditions'] {
  const malformed = (): never => refuse(`Write its conditions as ${CONDITIONS_EXAMPLE}.`);
  const list = fields['additional-conditions'] ?? [];
  return (Array.isArray(list) ? list : malformed()).map((item: unknown) => {
    const condition = only(isObject(item) ? item : malformed(), ['data-collection', 'filter']);
    return {
      table: checkedPattern(optionalText(condition, 'data-collection') ?? malformed()),
      filter: optionalText(condition, 'filter') ?? malformed(),
    };
  });
}

function isBlocking(fields: Fields): boolean {
  const type = optionalText(fields, 'type')?.toLowerCase() ?? 'incremental';
  if (type !== 'incremental' && type !== 'blocking') {
    refuse(`The snapshot's "type" must be incremental or blocking, not ${quote(type)}.`);
  }
  return type === 'blocking';
}

function checkedPattern(written: string): string {
  const pattern = written.trim();
  if (pattern.length > LONGEST_PATTERN || pattern.split('(').length - 1 > MOST_GROUPS) {
    refuse(
      `${quote(pattern)} has more than ${LONGEST_PATTERN} characters or ${MOST_GROUPS} groups; list several patterns.`,
    );
  }
  try {
    compileWholeMatch(pattern, false);
  } catch (error) {
    refuse(`${quote(pattern)} is read as a regular expression, and ${messageOf(error)}.`);
  }
  return pattern;
}

function parseObject(json: string | null, subject: string): Fields {
  assertSignalSize(Buffer.byteLength(json ?? ''), subject);
  let value: unknown;
  try {
    // Trimming drops a byte order mark too.
    value = JSON.parse(json?.trim() || 'null') ?? {};
  } catch (error) {
    // The parser's own message may quote a condition's values.
    const position = /at position \d+/.exec(messageOf(error))?.[0];
    const advice = 'use double quotes, and write each backslash twice';
    refuse(`${subject} is not valid JSON${position ? ` ${position}` : ''}; ${advice}.`);
  }
  if (isDeeperThan(DEEPEST, value)) {
    refuse(`${subject} is nested more than ${DEEPEST} deep; leave out what a signal does not use.`);
  }
  return isObject(value) ? value : refuse(`${subject} must be a JSON object.`);
}

export function assertSignalSize(bytes: number, subject: string): void {
  if (bytes <= MOST_SIGNAL_BYTES) return;
  refuse(`${subject} is larger than ${MOST_SIGNAL_BYTES >> 10} KiB; send several signals.`);
}

function isDeeperThan(levels: number, value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levels === 0 || Object.values(value).some((inner) => isDeeperThan(levels - 1, inner));
}

function only(fields: Fields, known: readonly string[]): Fields {
  const unknown = Object.keys(fields).find((name) => !known.includes(name));
  if (unknown !== undefined) refuse(`${quote(unknown)} is not a field. ${hint(unknown, known)}`);
  return fields;
}

/** Blank counts as absent. */
function optionalText(fields: Fields, name: string): string | undefined {
  const value = fields[name] ?? '';
  return typeof value === 'string' ? value.trim() || undefined : refuse(`"${name}" must be text.`);
}

function isObject(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function hint(word: string, known: readonly string[]): string {
  const nearest = closest(word, known);
  return distance(word, nearest) <= nearest.length / 4
    ? `Did you mean ${nearest}?`
    : `Use one of ${known.join(', ')}.`;
}

export function quote(text: string): string {
  return JSON.stringify(text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE)}…` : text);
}

function refuse(reason: string): never {
  throw new SignalRefused(reason);
}
