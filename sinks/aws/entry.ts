// What SQS and SNS make of a record. Both carry only the characters of XML, and nothing empty.
import { hash } from 'node:crypto';
import type { Format, Message } from '../../src/index.js';
import { keyText } from '../common/message-text.js';
import { TOMBSTONE_ATTRIBUTE } from '../common/tombstones.js';
import { ID_TEXT } from './options.js';

const ENCODING_ATTRIBUTE = '__tailrace.encoding';
const OVERFLOW_ATTRIBUTE = '__tailrace.headers';
/** SQS refuses more, and SNS silently drops such a message on its way to a queue. */
const MOST_ATTRIBUTES = 10;
const ATTRIBUTE_NAME = /^(?!aws\.|amazon\.|.{257})[\w-]+(\.[\w-]+)*$/i;
const UNFIT_TEXT = /^$|[^\t\n\r -\ufffd]/;
const NON_CHARACTERS = /[\ufffe\uffff]/g;

export type TextHeaders = ReadonlyMap<string, string>;

/** A record as one service sees it. */
export interface Draft {
  /** A plain string to send in place of the converted value. */
  readonly text?: string;
  readonly headers: TextHeaders;
  readonly group: string | undefined;
  /** True if the group stands for an entity, whose records must keep their order as a key's do. */
  readonly isEntityGroup?: boolean;
}

export interface Content {
  readonly body: string;
  readonly attributes: Record<string, { DataType: 'String'; StringValue: string }> | undefined;
  /** As the services count them. */
  readonly bytes: number;
}

/** A group or de-duplication id: the text itself where that is allowed. */
export function asId(text: string): string {
  return ID_TEXT.test(text) ? text : hash('sha256', text);
}

export function contentOf(
  message: Message,
  { text, headers }: Draft,
  formats: { key: Format; value: Format },
): Content {
  const { body, marker } =
    message.valueSize < 0
      ? tombstoneOf(message, formats.key)
      : text === undefined
        ? bodyOf(message.value!, formats.value)
        : textBody(text);
  const pairs = marker ? [marker, ...fit(headers, 1)] : fit(headers, 0);
  let bytes = Buffer.byteLength(body);
  if (pairs.length === 0) return { body, attributes: undefined, bytes };
  const attributes = pairs.map(([name, StringValue]) => {
    bytes += name.length + 'String'.length + Buffer.byteLength(StringValue);
    return [name, { DataType: 'String', StringValue }] as const;
  });
  return { body, attributes: Object.fromEntries(attributes), bytes };
}

type Attribute = readonly [name: string, value: string];
type Body = { body: string; marker?: Attribute };

function tombstoneOf(message: Message, format: Format): Body {
  const key = keyText(message, format) ?? 'null';
  const isFit = format.content === 'json' || !UNFIT_TEXT.test(key);
  const fitKey = escapeNonCharacters(isFit ? key : JSON.stringify(key));
  return { body: 'null', marker: [TOMBSTONE_ATTRIBUTE, fitKey] };
}

function bodyOf(value: Buffer, { content }: Format): Body {
  if (content === 'json') return { body: escapeNonCharacters(value.toString()) };
  if (content === 'text' || value.length === 0) return textBody(value.toString());
  return { body: value.toString('base64'), marker: [ENCODING_ATTRIBUTE, 'base64'] };
}

function textBody(text: string): Body {
  if (!UNFIT_TEXT.test(text)) return { body: text };
  return { body: escapeNonCharacters(JSON.stringify(text)), marker: [ENCODING_ATTRIBUTE, 'json'] };
}

/** The two that JSON allows unescaped and XML does not. */
function escapeNonCharacters(json: string): string {
  return json.replace(NON_CHARACTERS, (found) => `\\u${found.charCodeAt(0).toString(16)}`);
}

/** The headers that cannot be attributes travel together in one, as a JSON object. */
function fit(headers: TextHeaders, taken: number): Attribute[] {
  const all = [...headers];
  const valid = all.filter(([name, value]) => ATTRIBUTE_NAME.test(name) && !UNFIT_TEXT.test(value));
  const room = MOST_ATTRIBUTES - taken;
  if (valid.length === all.length && all.length <= room) return all;
  const kept = valid.slice(0, room - 1);
  const rest = Object.fromEntries(all.filter((header) => !kept.includes(header)));
  return [...kept, [OVERFLOW_ATTRIBUTE, escapeNonCharacters(JSON.stringify(rest))]];
}
