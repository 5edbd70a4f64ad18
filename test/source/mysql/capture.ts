// The source and the JSON format in this process, which spares a test the start of a gateway.
import path from 'node:path';
import { ByteWriter } from '../../../src/bytes/byte-writer.js';
import { loadSettings } from '../../../src/config/load.js';
import { configureConverters } from '../../../src/converters/index.js';
import { configureMysql } from '../../../src/source/mysql/index.js';
import { captureProperties } from '../../../tools/gateway.js';
import { tempDir } from '../../../tools/support/cleanup.js';
import { writeProperties } from '../../../tools/support/properties.js';

const quiet = () => {};
const log = { debug: quiet, info: quiet, warn: quiet, error: quiet };

/** `source` has the keys that follow `debezium.source.`, and `others` whole keys. */
export function writeCaptureFile(server, source, others = {}) {
  const prefixed = Object.entries(source).map(([key, value]) => [`debezium.source.${key}`, value]);
  return writeProperties(path.join(tempDir('capture'), 'application.properties'), {
    ...captureProperties(server),
    ...Object.fromEntries(prefixed),
    ...others,
  });
}

export async function openCapture(server, sourceProperties = {}, others = {}) {
  const file = writeCaptureFile(server, { 'errors.max.retries': 0, ...sourceProperties }, others);
  const settings = loadSettings({ cwd: path.dirname(file), env: {}, file });
  const createSource = configureMysql(settings);
  const createConverters = await configureConverters(settings);
  for (const unused of ['sink.', 'source.offset.', 'source.schema.history.', 'source.signal.']) {
    settings.ignore(`debezium.${unused}`);
  }
  settings.assertValid();
  const source = createSource({ log });
  const converters = createConverters({ log });
  let saved;

  function print(record) {
    const line = lineOf(record, converters);
    return { ...JSON.parse(line), line, id: String(record.id), origin: record.origin };
  }

  /** The records since the last call, each with the line that the `stdout` sink would print. */
  async function read() {
    const options = {
      signal: new AbortController().signal,
      untilCurrent: true,
      onSnapshotProgress: quiet,
    };
    const all = [];
    for await (const { records, checkpoint } of source.read(saved, options)) {
      for (const record of records) all.push(print(record));
      saved = checkpoint ?? saved;
    }
    return all;
  }
  return { source, print, read, check: () => source.check(saved) };
}

function lineOf(record, converters) {
  const { topic, keySchema, key, valueSchema, value, headers } = record;
  const json = (part, schema, content) => {
    if (!schema) return 'null';
    const out = new ByteWriter();
    converters[part].encoderFor(topic, schema)(content, out, record);
    return out.copy().toString();
  };
  const members = headers.map(
    (header) => `${JSON.stringify(header.name)}:${json('header', header.schema, header.value)}`,
  );
  const parts = `"key":${json('key', keySchema, key)},"value":${json('value', valueSchema, value)}`;
  return `{"topic":"${topic}",${parts},"headers":{${members.join()}}}`;
}
