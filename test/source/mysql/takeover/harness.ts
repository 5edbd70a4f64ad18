import { JsonWriter } from '../../../../src/converters/json/writer.js';
import { configureMysql } from '../../../../src/source/mysql/index.js';
import { configureTakeover } from '../../../../src/state/debezium/index.js';
import { stateOptions } from '../../../../src/state/index.js';
import { settingsOf } from '../../../config/fixture.js';

const ignore = () => {};
const log = { debug: ignore, info: ignore, warn: ignore, error: ignore };
const json = new JsonWriter({ numericDecimals: false, replaceNullWithDefault: false });

/** The source in this process, and the state that these properties lead to. */
export async function openSource(properties) {
  const lines = Object.entries(properties).map(([key, value]) => `${key}=${String(value)}`);
  const settings = settingsOf(lines.join('\n'));
  const source = configureMysql(settings)({ log });
  const find = await configureTakeover(settings, settings.read(stateOptions));
  return { source, state: await find({ pipeline: 't', sinkType: 'kafka' }) };
}

/** The row changes that follow a checkpoint, as `describeChange` has them. */
export async function changesAfter(source, checkpoint) {
  const { signal } = new AbortController();
  const options = { signal, untilCurrent: true, onSnapshotProgress: ignore };
  const changes = [];
  for await (const { records } of source.read(checkpoint, options)) {
    for (const { topic, key, value } of records) {
      changes.push(describeChange({ topic, key: plain(key), value: plain(value) }));
    }
  }
  return changes.filter(Boolean);
}

/** Undefined for a record that is not about a row. */
export function describeChange({ topic, key, value }) {
  if (!/^t\.\w+\./.test(topic)) return undefined;
  const row = JSON.stringify(value?.after ?? value?.before ?? key);
  return `${topic} ${value?.op ?? 'tombstone'} ${row.replace(/(\w)\1{99,}/g, '$1…')}`;
}

function plain(struct) {
  if (!struct) return null;
  json.out.clear();
  json.struct(struct);
  return JSON.parse(json.out.buffer.toString('utf8', 0, json.out.length));
}
