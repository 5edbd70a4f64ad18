import { JsonWriter } from '../converters/json/writer.js';
import type { ChangeRecord, RecordOrigin } from '../record/change-record.js';
import type { Schema, Value } from '../record/schema.js';
import { LabelledMessage, type Message } from './message.js';

const LONGEST_KEY_SHOWN = 300;
export const WITHHELD = '(withheld)';

/** What may be said of a record: nothing of its value. */
export interface Identity {
  readonly table: string | null;
  readonly topic: string;
  /** Readable, and shortened if it is long. */
  readonly key: string;
  readonly position: string;
}

export function readableJsonWriter(): JsonWriter {
  return new JsonWriter({ numericDecimals: true, replaceNullWithDefault: false });
}

export function readableJson(schema: Schema, value: Value): string {
  const writer = readableJsonWriter();
  return writer.render(() => writer.value(schema, value)).toString();
}

export function identifyMessage(message: Message): Identity {
  if (message.record) return identifyRecord(message.record);
  const key = message instanceof LabelledMessage ? message.label : message.key?.toString();
  const payload = key?.replace(/^\{"schema":.*?,"payload":(.*)\}$/s, '$1');
  return identify(message.origin, message.topic, payload);
}

export function identifyRecord({ origin, topic, keySchema, key }: ChangeRecord): Identity {
  try {
    return identify(origin, topic, keySchema ? readableJson(keySchema, key) : undefined);
  } catch {
    return identify(origin, topic, '(unreadable)');
  }
}

function identify(origin: RecordOrigin, topic: string, text: string | undefined): Identity {
  const key = origin.hasSecretKey ? WITHHELD : (text?.slice(0, LONGEST_KEY_SHOWN) ?? 'null');
  return { table: origin.table, topic, key, position: origin.describePosition() };
}

export function describe({ table, topic, key, position }: Identity): string {
  const ofTable = table === null ? '' : ` of table ${table}`;
  return `the record${ofTable} with key ${key} at ${position}, for topic ${topic}`;
}

export function describeMessage(message: Message): string {
  return describe(identifyMessage(message));
}
