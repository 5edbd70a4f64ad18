import { resolve } from 'node:path';
import type { ValuesOf } from '../config/option.js';
import { FileStore } from './file-store.js';
import { MemoryStore } from './memory-store.js';
import { DEFAULT_OFFSET_FILE, type stateOptions } from './options.js';
import type { StateStore } from './store.js';

export { stateOptions, takeoverOptions } from './options.js';

/** Does no I/O. Relative paths start at the working directory. */
export function createStore(
  { store, offsetFile = DEFAULT_OFFSET_FILE }: ValuesOf<typeof stateOptions>,
  { pipeline }: { /** The `topic.prefix`. */ readonly pipeline: string },
): StateStore {
  if (store === 'memory') return new MemoryStore();
  return new FileStore({ pipeline, offsetFile: resolve(offsetFile) });
}
