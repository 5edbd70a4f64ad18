import { resolve } from 'node:path';
import type { ValuesOf } from '../config/option.js';
import type { Settings } from '../config/settings.js';
import { FileStore } from './file-store.js';
import { MemoryStore } from './memory-store.js';
import { DEFAULT_OFFSET_FILE, leaseOptions, type stateOptions } from './options.js';
import type { CreateStore } from './store.js';

export { leaseOptions, stateOptions, takeoverOptions } from './options.js';

/**
 * Reads the options now; call the result once they are known to be valid. Only the chosen store is
 * loaded. Relative paths start at the working directory.
 */
export async function configureStore(
  settings: Settings,
  state: ValuesOf<typeof stateOptions>,
): Promise<CreateStore> {
  const lease = settings.read(leaseOptions);
  switch (state.store) {
    case 'memory':
      return () => new MemoryStore();
    case 'jdbc':
      return (await import('./sql/index.js')).configureSqlStore(settings, lease);
    case 'redis':
      return (await import('./redis/index.js')).configureRedisStore(settings, lease);
    case 'kafka':
      return (await import('./kafka/index.js')).configureKafkaStore(settings, state, lease);
    default:
      return ({ pipeline }) =>
        new FileStore({ pipeline, offsetFile: resolve(state.offsetFile ?? DEFAULT_OFFSET_FILE) });
  }
}
