// What a dead letter holds.
import { isUtf8 } from 'node:buffer';
import { randomUUID } from 'node:crypto';
import type { Converter, Format } from '../../converters/converter.js';
import type { ChangeRecord } from '../../record/change-record.js';
import { optional, required, structSchema } from '../../record/schema.js';
import { PlainStruct } from '../../record/values.js';
import { type Identity, readableJson, readableJsonWriter } from '../describe.js';
import { type Message, UnconvertedMessage } from '../message.js';

const LONGEST_REASON = 1000;
const [TEXT, OPTIONAL_TEXT] = [required('string'), optional('string')];
const KEY_SCHEMA = structSchema({ id: TEXT }, { name: 'tailrace.DeadLetterKey' });
// Flat text, so that a table can hold it as well as a topic.
const VALUE_SCHEMA = structSchema(
  {
    id: TEXT,
    reason: TEXT,
    sink: OPTIONAL_TEXT,
    table: OPTIONAL_TEXT,
    topic: TEXT,
    key: TEXT,
    position: TEXT,
    record: OPTIONAL_TEXT,
  },
  { name: 'tailrace.DeadLetter' },
);

/** Letters are JSON whatever the records' formats, since those may be what failed. */
export const LETTER_FORMAT: Format = { content: 'json', mediaType: 'application/json' };

/** A record that is set aside. */
export interface Casualty extends Identity {
  readonly reason: string;
  /** Who refused what. Absent if the record never became a message: a mask may not have run. */
  readonly refusal?: { readonly sink: string; readonly message: Message };
}

export interface Addressee {
  readonly topic: string;
  /** Masks secrets, which a service's or a library's error may quote. */
  readonly redact: (text: string) => string;
}

export function letterFor(casualty: Casualty, to: Addressee, withRecord: boolean): ChangeRecord {
  const { table, topic, key, position, refusal } = casualty;
  const id = randomUUID();
  const reason = to.redact(casualty.reason).slice(0, LONGEST_REASON);
  const record = withRecord && refusal ? JSON.stringify(contentOf(refusal.message)) : null;
  const values = [id, reason, refusal?.sink ?? null, table, topic, key, position, record];
  return {
    kind: 'create',
    origin: { table, hasSecretKey: false, describePosition: () => position },
    id,
    topic: to.topic,
    partition: null,
    keySchema: KEY_SCHEMA,
    key: new PlainStruct(KEY_SCHEMA, [id]),
    valueSchema: VALUE_SCHEMA,
    value: new PlainStruct(VALUE_SCHEMA, values),
    headers: [],
  };
}

export function letterConverter(): Converter {
  const writer = readableJsonWriter();
  return {
    format: LETTER_FORMAT,
    encoderFor: (_topic, schema) => (value, out) => {
      writer.out = out;
      writer.value(schema, value);
      return true;
    },
  };
}

function contentOf(message: Message): object {
  if (message instanceof UnconvertedMessage) {
    const { keySchema, key, valueSchema, value, headers } = message.record!;
    return {
      key: keySchema && readableJson(keySchema, key),
      value: valueSchema && readableJson(valueSchema, value),
      headers: headers.map((h) => ({ name: h.name, value: readableJson(h.schema, h.value) })),
    };
  }
  return {
    ...member('key', message.key),
    ...member('value', message.value),
    headers: message.headers.map(({ name, value }) => ({ name, ...member('value', value) })),
  };
}

function member(name: string, bytes: Buffer | null): object {
  if (bytes === null || isUtf8(bytes)) return { [name]: bytes?.toString() ?? null };
  return { [`${name}Base64`]: bytes.toString('base64') };
}
