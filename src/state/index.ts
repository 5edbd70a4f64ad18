import { resolve } from 'node:path';
import { defineOptions, type OptionType, type ValuesOf } from '../config/option.js';
import { matching, named, text } from '../config/option-types.js';
import { FileStore } from './file-store.js';
import { MemoryStore } from './memory-store.js';
import type { StateStore } from './store.js';

const FILE_STORE = 'org.apache.kafka.connect.storage.FileOffsetBackingStore';
const available = named({
  [FILE_STORE]: 'file',
  'org.apache.kafka.connect.storage.MemoryOffsetBackingStore': 'memory',
});

const offsetStore: OptionType<'file' | 'memory'> = {
  expected: available.expected,
  parse(written) {
    if (!/(?:Kafka|Redis|Jdbc|ConfigMap)Offset\w*Store\s*$/.test(written)) {
      return available.parse(written);
    }
    throw new Error(
      'that store is not supported yet. Remove the key to keep state in files, on a volume that ' +
        "outlives the process; the position in Debezium's store is not carried over",
    );
  },
};

export const stateOptions = defineOptions({
  title: 'State',
  prefix: 'debezium.source.',
  options: {
    store: {
      key: 'offset.storage',
      type: offsetStore,
      default: FILE_STORE,
      doc: 'Where the position and the table schemas are kept; memory forgets them at exit.',
    },
    offsetFile: {
      key: 'offset.storage.file.filename',
      type: text,
      default: 'data/offsets.dat',
      doc: "Tailrace's state files are beside this path and start with its name.",
    },
    // The offset file tells whether Debezium has run, so a history elsewhere need not be read.
    history: {
      key: 'schema.history.internal',
      type: matching(/^[\w.]+History$/, "the class name of one of Debezium's schema histories"),
      doc: 'Has no effect, as schemas are kept with the position; that history is left untouched.',
    },
    historyFile: {
      key: 'schema.history.internal.file.filename',
      type: text,
      doc: "Debezium's history file, which is only looked for, to tell whether Debezium has run.",
    },
  },
  // The settings of stores that are not selected.
  ignored: [
    ...['topic', 'partitions', 'replication.factor', 'redis.<key>', 'jdbc.<key>'].map(
      (key) => `offset.storage.${key}`,
    ),
    ...['kafka', 'producer', 'consumer', 'redis', 'jdbc', 's3', 'azure', 'rocketmq'].map(
      (store) => `schema.history.internal.${store}.<key>`,
    ),
    'schema.history.internal.name',
  ],
});

/** Does no I/O. Relative paths start at the working directory. */
export function createStore(
  { store, offsetFile, historyFile }: ValuesOf<typeof stateOptions>,
  { pipeline }: { /** The `topic.prefix`. */ readonly pipeline: string },
): StateStore {
  if (store === 'memory') return new MemoryStore();
  return new FileStore({
    pipeline,
    offsetFile: resolve(offsetFile),
    historyFile: historyFile === undefined ? undefined : resolve(historyFile),
  });
}
