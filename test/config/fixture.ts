import fs from 'node:fs';
import path from 'node:path';
import { loadSettings } from '../../src/config/load.js';
import { defineOptions, FatalError, types } from '../../src/index.js';
import { tempDir } from '../../tools/support/cleanup.js';

export const FILE = 'config/application.properties';
export const S = 'debezium.source.';

const patterns = types.listOf(types.wholeMatch({ ignoreCase: true }));
const doc = 'Some words.';

export const group = defineOptions({
  title: 'Source',
  prefix: S,
  options: {
    host: { key: 'database.hostname', type: types.text, doc },
    port: { key: 'database.port', type: types.integer(1, 65535), default: '3306', doc },
    password: { key: 'database.password', type: types.verbatim, secret: true, doc },
    pin: { key: 'database.pin', type: types.integer(), secret: true, doc },
    ssl: { key: 'database.ssl', aliases: ['database.useSSL'], type: types.boolean, doc },
    routingKey: { key: 'routing-Key', type: types.text, doc },
    fieldPrefix: { key: 'field.prefix', type: types.text, default: '__', keepEmpty: true, doc },
    exclude: { key: 'column.exclude.list', type: patterns, doc },
    masks: { key: 'column.mask.with.<length>.chars', type: types.text, doc },
    hashes: { key: 'column.mask.hash.<algorithm>.with.salt.<salt>', type: patterns, doc },
    hashesV2: { key: 'column.mask.hash.v2.<algorithm>.with.salt.<salt>', type: patterns, doc },
  },
  ignored: ['max.queue.size', 'jvm.<key>'],
  refused: { 'signal.<key>': 'Signals come later.', 'jvm.agent': 'There is no JVM.' },
  check: ({ host, port }) => (host === 'odd' && port % 2 === 0 ? ['The port must be odd.'] : []),
});

/** `files` is the text of the usual file, or texts by path. */
export function settingsOf(files = {}, env = {}, file?: string) {
  const cwd = tempDir('settings');
  const texts = typeof files === 'string' || Buffer.isBuffer(files) ? { [FILE]: files } : files;
  for (const [name, text] of Object.entries(texts)) {
    fs.mkdirSync(path.dirname(path.join(cwd, name)), { recursive: true });
    fs.writeFileSync(path.join(cwd, name), text);
  }
  return loadSettings({ cwd, env, file });
}

export function valuesOf(...sources) {
  const settings = settingsOf(...sources);
  const values = settings.read(group);
  settings.assertValid();
  return values;
}

export function messageThrownBy(action) {
  try {
    action();
  } catch (error) {
    if (error instanceof FatalError) return error.message;
    throw error;
  }
  throw new Error('It was accepted.');
}

export const problemsOf = (...sources) => messageThrownBy(() => valuesOf(...sources));
