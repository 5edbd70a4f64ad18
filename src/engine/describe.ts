import { isUtf8 } from 'node:buffer';
import { JsonWriter } from '../converters/json/writer.js';
import type { ChangeRecord, RecordOrigin } from '../record/change-record.js';
import type { Message } from './message.js';

const LONGEST_KEY_SHOWN = 300;

/** Names a record in an error: table, key and position, and nothing of its value. */
export function describeMessage({ origin, topic, key }: Message): string {
  const text = key?.toString(isUtf8(key) ? 'utf8' : 'base64');
  return describe(origin, topic, text?.replace(/^\{"schema":.*?,"payload":(.*)\}$/s, '$1'));
}

export function describeRecord({ origin, topic, keySchema, key }: ChangeRecord): string {
  if (!keySchema) return describe(origin, topic, undefined);
  const writer = new JsonWriter({ numericDecimals: true, replaceNullWithDefault: false });
  try {
    return describe(origin, topic, writer.render(() => writer.value(keySchema, key)).toString());
  } catch {
    return describe(origin, topic, '(unreadable)');
  }
}

function describe(origin: RecordOrigin, topic: string, key: string | undefined): string {
  const shown = origin.hasSecretKey ? '(withheld)' : (key?.slice(0, LONGEST_KEY_SHOWN) ?? 'null');
  const table = origin.table === null ? '' : ` of table ${origin.table}`;
  return `the record${table} with key ${shown} at ${origin.describePosition()}, for topic ${topic}`;
}
