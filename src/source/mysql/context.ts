import type { Logger } from '../../monitor/logger.js';
import type { SourceObserver } from '../observer.js';
import type { BackfillOptions } from './backfill/options.js';
import type { Filter } from './filter.js';
import type { RecordContext } from './records/record-context.js';
import type { Charsets, Server } from './server/server.js';
import type { SnapshotOptions } from './snapshot/options.js';
import type { StreamOptions } from './stream/options.js';

/** What the properties say, ready for use. */
export interface CaptureSettings {
  readonly filter: Filter;
  readonly records: RecordContext;
  readonly snapshot: SnapshotOptions;
  readonly backfill: BackfillOptions;
  readonly stream: StreamOptions;
  readonly log: Logger;
}

/** The settings and one server, until a connection to it is lost. */
export interface CaptureContext extends CaptureSettings {
  readonly server: Server;
  readonly charsets: Charsets;
  readonly observer?: SourceObserver | undefined;
}
