import { backoffDelay } from '../../../backoff.js';
import { FatalError } from '../../../errors.js';
import { SignalRefused, type PendingSignal, type Signal } from '../../signal.js';
import type { ReadOptions, SourceBatch } from '../../source.js';
import type { CaptureContext } from '../context.js';
import type { BackfillPosition, BackfillRequest } from '../position.js';
import type { RecordOutput } from '../records/row-emitter.js';
import type { Catalog, SchemaChange } from '../schema/catalog.js';
import type { TableName } from '../schema/definitions.js';
import { ServerError } from '../server/errors.js';
import { RowTooLarge } from '../server/size-limit.js';
import { tableId } from '../server/sql.js';
import { unreadable } from '../snapshot/first-rows.js';
import { Pace } from '../snapshot/pace.js';
import type { Boundary } from '../stream/boundary.js';
import { BlockingRead } from './blocking-read.js';
import { describeFailure, isPassing } from './failures.js';
import type { Job, Step } from './job.js';
import { BackfillQueue, type BackfillHistory } from './queue.js';
import { Readers } from './readers.js';
import { digestOf, resolveRequest } from './requests.js';
import { TableScan } from './table-scan.js';
import type { Surroundings } from './window.js';

const LONGEST_RETRY_WAIT_MS = 30_000;

/** What outlives a connection. */
export interface BackfillLinks extends Pick<ReadOptions, 'signals' | 'onBackfillProgress'> {
  readonly history: BackfillHistory;
}

/** Obeys signals and reads the queued tables, in the gaps between one stream's transactions. */
export class Backfill {
  /** Part of a table without a key has been sent, which no position accounts for. */
  isAdrift = false;
  private startsOver = false;
  /** What must hear of the stream's changes. */
  job: Job | undefined;
  /** Whether `advance` has work that no event will announce. */
  isDue = true;
  /** Ends the stream's wait for events. */
  onDue: (() => void) | undefined;
  private readonly queue: BackfillQueue;
  private readonly around: Surroundings;
  /** The table at the head when the job began. */
  private jobTable: TableName | undefined;
  /** It has taken effect, but that is not saved yet. */
  private obeyed: PendingSignal | undefined;
  private readonly streamed = new WeakSet<TableName>();
  private failures = 0;
  private retry: NodeJS.Timeout | undefined;
  private hasNews = true;

  constructor(
    private readonly context: CaptureContext,
    stream: { readonly catalog: Catalog; readonly boundary: Boundary },
    from: BackfillPosition | undefined,
    private readonly links: BackfillLinks,
  ) {
    const wake = (): void => {
      this.isDue = true;
      this.onDue?.();
    };
    const pace = new Pace(context.backfill.rowsPerSecond);
    this.around = { context, ...stream, readers: new Readers(context.server), pace, wake };
    this.queue = new BackfillQueue(from, links.history, context.log);
    links.signals?.onArrival(wake);
  }

  get position(): BackfillPosition | undefined {
    return this.queue.position;
  }

  /** Nothing is left but what is paused. */
  get isIdle(): boolean {
    return !this.queue.head && !this.links.signals?.next;
  }

  get hasBatchNews(): boolean {
    return this.startsOver || this.queue.mustSave || this.queue.notifications.length > 0;
  }

  /** May add one batch of rows. Returns true if the stream must now wait for `readBlocking`. */
  advance(out: RecordOutput): boolean {
    this.isDue = false;
    this.takeSignal();
    const { head } = this.queue;
    if (this.job && (this.job.isSpoiled || head?.tables[0] !== this.jobTable)) this.endJob();
    if (!head) this.around.readers.closeIdle();
    if (!head || this.retry) return false;
    this.job ??= this.startJob(head);
    const { length } = out.records;
    try {
      const step = this.job.step(out);
      if (step) this.note(step);
      return step?.kind === 'ready';
    } catch (error) {
      out.records.length = length;
      this.recover(error);
      return false;
    }
  }

  /** Yields each time that `out` has a batch. */
  async *readBlocking(out: RecordOutput): AsyncGenerator<void> {
    const job = this.job as BlockingRead;
    try {
      for await (const step of job.read(out)) {
        this.note(step);
        this.isAdrift = step.kind === 'rows' && !step.cursor && !step.endsTable;
        this.takeSignal();
        yield;
        const { head } = this.queue;
        if (!head || !job.isNext(head.tables[0]!)) break;
      }
    } catch (error) {
      this.recover(error);
      this.startsOver = this.isAdrift && this.retry !== undefined;
    }
    this.isAdrift = false;
    this.endJob();
  }

  /** Throws SignalRefused. Call it between transactions. */
  obey(signal: Signal): void {
    const { queue, context } = this;
    if (signal.type === 'log') return context.log.info(signal.message, { signal: signal.id });
    if (signal.type === 'stop-snapshot') queue.stop(signal.tables);
    else if (signal.type !== 'execute-snapshot') queue.setPaused(signal.type === 'pause-snapshot');
    else if (queue.has(digestOf(signal)))
      context.log.info('The same backfill is queued already.', { id: signal.id });
    else queue.add(resolveRequest(signal, context, this.around.catalog));
    clearTimeout(this.retry);
    this.retry = undefined;
    queue.mustSave = this.hasNews = this.isDue = true;
  }

  /** Call it between transactions. */
  followRenames(changes: readonly SchemaChange[]): void {
    for (const { previous, table } of changes) {
      if (previous && this.context.filter.captures(table!))
        this.queue.followRename(previous, table!);
    }
  }

  /** Whether nothing of a newly added table has been sent yet, and all of it will be read. */
  willRead(table: TableName): boolean {
    return this.queue.findUntouched(table) !== undefined;
  }

  /** From now on its changes cannot be passed over, as a backfill would not show a deletion. */
  noteStreamed(table: TableName): void {
    if (!this.queue.position || this.streamed.has(table)) return;
    this.streamed.add(table);
    this.queue.noteStreamed(table);
  }

  /** For the batch that has the present `position`. */
  takeBatchNews(): Pick<SourceBatch, 'mustSave' | 'notifications' | 'startsOver'> | undefined {
    if (!this.hasBatchNews) return undefined;
    const { mustSave, notifications } = this.queue;
    const { startsOver } = this;
    this.queue.mustSave = this.startsOver = false;
    this.queue.notifications = [];
    return { notifications, ...(mustSave && { mustSave }), ...(startsOver && { startsOver }) };
  }

  /** All batches so far have been taken, and saved where they asked for it. */
  report(): void {
    if (this.hasNews) this.links.onBackfillProgress?.(this.queue.progress());
    this.hasNews = false;
    this.obeyed?.settle();
    this.obeyed = undefined;
  }

  close(): void {
    clearTimeout(this.retry);
    this.endJob();
    this.around.readers.closeIdle();
  }

  private takeSignal(): void {
    const pending = this.links.signals?.next;
    if (!pending || this.obeyed) return;
    // Another may be waiting behind it.
    this.isDue = true;
    pending.claim();
    try {
      this.obey(pending.signal);
      this.obeyed = pending;
    } catch (error) {
      if (!(error instanceof SignalRefused)) throw error;
      pending.settle(error);
    }
  }

  private startJob(request: BackfillRequest): Job {
    this.jobTable = request.tables[0];
    return request.cause === 'blocking'
      ? new BlockingRead(this.around, request, request.tables)
      : new TableScan(this.around, request);
  }

  private endJob(): void {
    this.job?.abandon();
    this.job = undefined;
    this.isDue = true;
  }

  private note(step: Step): void {
    const { queue } = this;
    this.hasNews = this.isDue = true;
    if (step.kind === 'rows') {
      this.failures = 0;
      queue.noteRows(step);
    } else if (step.kind === 'planned') {
      queue.estimatedRows = step.estimatedRows;
    } else if (step.kind === 'gone') {
      queue.endTable('SKIPPED');
    } else if (step.kind === 'unordered') {
      this.endJob();
      this.job = new BlockingRead(this.around, queue.head!, [this.jobTable!]);
    }
  }

  /** What a signal asked for may fail. The rows of a first snapshot or a new table are owed. */
  private recover(error: unknown): void {
    const { log, snapshot } = this.context;
    const { id, cause, tables } = this.queue.head!;
    const mayPass = isPassing(error);
    if (!mayPass && !(error instanceof FatalError)) throw error;
    const problem = describeFailure(error);
    this.endJob();
    this.hasNews = true;
    if (!mayPass && cause === 'first')
      throw error instanceof ServerError ? unreadable(tables[0]!, error, snapshot) : error;
    // A grant can be mended while we run, but the limit and the filters only change at a start.
    if (cause === 'added' && error instanceof RowTooLarge) throw error;
    if (!mayPass && cause !== 'added') return this.queue.endTable('SQL_EXCEPTION', problem);
    if (this.context.server.connector.signal.aborted) return;
    this.queue.problem = problem;
    const attempt = ++this.failures;
    log.warn(`The backfill of ${tableId(tables[0]!)} will be tried again: ${problem}`, {
      id,
      attempt,
    });
    this.retry = setTimeout(
      () => {
        this.retry = undefined;
        this.around.wake();
      },
      backoffDelay(attempt, LONGEST_RETRY_WAIT_MS),
    );
  }
}
