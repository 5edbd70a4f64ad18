import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { ValuesOf } from '../config/option.js';
import { FatalError } from '../errors.js';
import { FileStore } from './file-store.js';
import { DEFAULT_OFFSET_FILE, type stateOptions } from './options.js';

/** For a pipeline whose store is empty: it is no first run if it ran on the file store before. */
export function assertNoStateLeftBehind(
  { store, offsetFile = DEFAULT_OFFSET_FILE }: ValuesOf<typeof stateOptions>,
  pipeline: string,
): void {
  if (store === 'file' || store === 'memory') return;
  const { location } = new FileStore({ pipeline, offsetFile: resolve(offsetFile) });
  if (!existsSync(location)) return;
  throw new FatalError(
    `The ${store} store has no position of ${pipeline}, which has run with its state in ${location}.`,
    'To move the position, run `tailrace position` with the file store, and `tailrace position ' +
      'set` with this one. To start again as on a first run, which misses the deletes made since, ' +
      'delete that file; after a move from Debezium, also set tailrace.takeover.enabled=false.',
  );
}
