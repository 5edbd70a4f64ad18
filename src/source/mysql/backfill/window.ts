import type { CaptureContext } from '../context.js';
import type { Catalog } from '../schema/catalog.js';
import type { Session } from '../server/session.js';
import type { Pace } from '../snapshot/pace.js';
import type { Boundary, Watermark } from '../stream/boundary.js';
import type { Readers } from './readers.js';
import { awaitCommits, awaitVisible, highWatermark } from './watermarks.js';

/** The stream that a backfill runs beside, and what all its reads share. */
export interface Surroundings {
  readonly context: CaptureContext;
  readonly catalog: Catalog;
  readonly boundary: Boundary;
  readonly readers: Readers;
  readonly pace: Pace;
  /** Has the stream call `step` again, even if the server is idle. */
  readonly wake: () => void;
}

/**
 * One read that runs while the stream goes on. Open it between transactions. Once it has closed,
 * its result holds for the stream's position, but for the changes streamed since it opened.
 */
export class Window<T> {
  /** Whether `guard` locks, and so should be given a narrow range. */
  readonly locks: boolean;
  /** The read is over, though the stream may not have caught up with it. */
  readonly whenRead: Promise<void>;
  private readonly streamed: string;
  private readonly abandoned = new AbortController();
  private outcome: { readonly value: T } | { readonly error: unknown } | undefined;
  private high: Watermark | undefined;
  private hasClosed = false;

  /** `read` must call `guard` before it looks at rows. */
  constructor(
    private readonly around: Surroundings,
    read: (session: Session, window: Window<T>) => Promise<T>,
  ) {
    this.streamed = around.boundary.streamedGtids();
    this.locks = needsLocks(around);
    this.whenRead = this.run(read).finally(around.wake);
  }

  get signal(): AbortSignal {
    return this.abandoned.signal;
  }

  get isClosed(): boolean {
    return (this.hasClosed ||= this.high !== undefined && this.around.boundary.isPast(this.high));
  }

  /** Throws what the read threw. Only once it has closed is it known that no DDL caused that. */
  get result(): T {
    if ('error' in this.outcome!) throw this.outcome.error;
    return this.outcome!.value;
  }

  /** `rows` follows FROM and ends in a condition. `cells` must not all be in a secondary index. */
  guard(session: Session, rows: string, cells: string): Promise<void> {
    return this.locks
      ? awaitCommits(session, rows, cells)
      : awaitVisible(this.around.context.server, session, this.streamed);
  }

  abandon(): void {
    this.abandoned.abort();
  }

  private async run(read: (session: Session, window: Window<T>) => Promise<T>): Promise<void> {
    const { readers, context } = this.around;
    try {
      this.outcome = { value: await readers.use(this.signal, (session) => read(session, this)) };
    } catch (error) {
      this.outcome = { error };
    }
    try {
      this.signal.throwIfAborted();
      this.high = await readers.use(this.signal, (session) =>
        highWatermark(context.server, session),
      );
    } catch (error) {
      this.outcome = { error };
      this.hasClosed = true;
    }
  }
}

/** MariaDB's visible position passes an XA COMMIT before the engine has carried it out. */
export function needsLocks({ context: { server }, boundary }: Surroundings): boolean {
  return server.isMariaDb ? boundary.hasPassedXa : !boundary.isByGtid;
}
