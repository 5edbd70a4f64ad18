import { backoffDelay, pause } from '../backoff.js';
import type { Converters } from '../converters/index.js';
import { FatalError, messageOf, reasonOf } from '../errors.js';
import type { Logger } from '../monitor/logger.js';
import type { ChangeRecord } from '../record/change-record.js';
import type { ReadOptions, Source, SourceBatch } from '../source/source.js';
import type { Checkpoint, StateStore } from '../state/store.js';
import type { Transform } from '../transforms/transform.js';
import { unlessAborted } from './abort.js';
import { describe, identifyRecord } from './describe.js';
import { type Destinations, Distributor } from './delivery/distributor.js';
import { Ledger } from './ledger.js';
import type { EngineOptions } from './options.js';
import { Outbox } from './outbox.js';
import { RecordEncoder } from './record-encoder.js';
import { TransactionAborted } from './sink.js';
import { TransactionLedger } from './transaction-ledger.js';
import { transformAll, type TransformResult, withIdHeader } from './transform-stage.js';
import { Triage } from './dead-letters/triage.js';

const DEFAULT_QUEUE_BYTES = 4 << 20;
const LONGEST_CONVERTER_BACKOFF_MS = 5000;
const RESENT = 'Nothing is lost: they will be sent again at the next start.';

/** The sinks are open, and the store is acquired. */
export interface PipelineParts extends Destinations {
  readonly source: Source;
  readonly transform?: Transform | undefined;
  readonly converters: Converters;
  readonly store: StateStore;
  readonly options: EngineOptions;
  readonly log: Logger;
}

/** Moves records from the source to the sinks, and the position from the sinks to the store. */
export class Pipeline {
  private readonly stopReading = new AbortController();
  private readonly outOfTime = new AbortController();
  private readonly encoder: RecordEncoder;
  private readonly distributor: Distributor;
  private readonly ledger: Ledger | TransactionLedger;
  private readonly outbox: Outbox;
  private readonly untransformed: Triage;
  private readonly unconverted: Triage;
  private shutdownDeadline: NodeJS.Timeout | undefined;
  private failure: { readonly error: unknown } | undefined;
  private hasEnded = false;
  private isAtCheckpoint = true;

  constructor(private readonly parts: PipelineParts) {
    const { converters, sinks, deadLetters, store, options, observer } = parts;
    const onFailure = (error: unknown): void => this.fail(error);
    this.encoder = new RecordEncoder(
      converters,
      sinks.map(({ sink }) => sink),
    );
    this.distributor = new Distributor(parts, this.stopReading.signal);
    const send = this.distributor.deliver.bind(this.distributor);
    const books = { store, intervalMs: options.saveIntervalMs, observer, send, onFailure };
    this.ledger =
      parts.delivery?.guarantee === 'exactly-once'
        ? new TransactionLedger(books, this.stopReading.signal)
        : new Ledger(books);
    this.outbox = new Outbox(options.queueBytes || DEFAULT_QUEUE_BYTES, {
      deliver: (wave) => this.ledger.deliver(wave),
      onFailure,
    });
    this.untransformed = new Triage('transform', this.outbox, deadLetters);
    this.unconverted = new Triage('convert', this.outbox, deadLetters);
  }

  /**
   * Runs until the source ends, `stop` is called or something fails. In each case it delivers what
   * it can of what was read and saves what was confirmed, and only then throws the first failure.
   */
  async run(saved: Checkpoint | undefined, options: Omit<ReadOptions, 'signal'>): Promise<void> {
    const onFailure = (error: unknown): void => this.fail(error);
    await this.pump(saved, { ...options, signal: this.stopReading.signal }).catch(onFailure);
    await this.outbox.drain().catch(onFailure);
    await this.ledger.save().catch(onFailure);
    this.hasEnded = true;
    clearTimeout(this.shutdownDeadline);
    if (!this.failure) return;
    // The other sinks of a fan-out may still be trying.
    this.distributor.giveUp(this.failure.error);
    throw this.failure.error;
  }

  stop(): void {
    if (this.hasEnded) return;
    this.stopReading.abort();
    const seconds = this.parts.options.terminationWaitSeconds;
    const late = (what: string): FatalError =>
      new FatalError(`${what} the last records within ${seconds} s of the shutdown.`, RESENT);
    this.shutdownDeadline ??= setTimeout(() => {
      this.outOfTime.abort(late('A transform or converter did not finish'));
      this.distributor.giveUp(late('The sink did not confirm'));
    }, seconds * 1000);
  }

  private fail(error: unknown): void {
    this.failure ??= { error };
    this.stop();
  }

  private async pump(saved: Checkpoint | undefined, options: ReadOptions): Promise<void> {
    const guarantee = this.parts.delivery?.guarantee;
    for await (const batch of this.parts.source.read(saved, options)) {
      if (guarantee === 'exactly-once') await this.delimit(batch);
      await this.accept(guarantee === 'at-most-once' ? await this.saveAhead(batch) : batch);
      if (options.signal.aborted) return;
    }
  }

  private async saveAhead({ records, checkpoint, mustSave }: SourceBatch): Promise<SourceBatch> {
    if (checkpoint && this.ledger instanceof Ledger) this.ledger.confirm(checkpoint);
    if (mustSave || records.length > 0) await this.ledger.save();
    return { records };
  }

  /** Records without a checkpoint get a transaction of their own, which may be long or be void. */
  private async delimit({ records, checkpoint, startsOver }: SourceBatch): Promise<void> {
    if (startsOver)
      throw new TransactionAborted('The source was interrupted inside a transaction.');
    if (!checkpoint && records.length > 0 && this.isAtCheckpoint) {
      await this.outbox.drain();
      await this.ledger.save();
    }
    if (checkpoint || records.length > 0) this.isAtCheckpoint = checkpoint !== undefined;
  }

  private async accept(batch: SourceBatch): Promise<void> {
    const { outbox } = this;
    const { transform, converters, delivery } = this.parts;
    const result: TransformResult = transform
      ? await this.inTime(transformAll(transform, batch.records, this.untransformed))
      : batch;
    const idHeader = delivery?.idHeader;
    const arranged = converters.value.arrange?.(result.records) ?? result.records;
    const records = idHeader ? withIdHeader(arranged, idHeader) : arranged;
    for (let next = 0; (next = this.encodeRun(records, next)) < records.length; next++) {
      await this.encodeWithWaits(records[next]!);
    }
    if (result.failure) throw result.failure;
    if (batch.checkpoint) outbox.filling.mark(batch.checkpoint);
    outbox.dispatch();
    if (batch.mustSave) {
      await outbox.drain();
      await this.ledger.save();
    } else if (outbox.filling.casualties.length > 0) {
      await outbox.waitForRoom();
    }
  }

  /** The common path. Returns the index of the first record that has to wait for something. */
  private encodeRun(records: readonly ChangeRecord[], start: number): number {
    const wave = this.outbox.filling;
    let next = start;
    for (; next < records.length && !wave.isFull; next++) {
      const record = records[next]!;
      if (record.kind === 'truncate' || !this.encode(record)) break;
    }
    return next;
  }

  private async encodeWithWaits(record: ChangeRecord): Promise<void> {
    // A truncate concerns every key, so no partition may have records on both sides of it in flight.
    const travelsAlone = record.kind === 'truncate';
    await this.prepare(record);
    await (travelsAlone ? this.outbox.drain() : this.outbox.waitForRoom());
    this.encode(record);
    if (travelsAlone) await this.outbox.drain();
  }

  /** Returns false if the record needs `prepare` first. */
  private encode(record: ChangeRecord): boolean {
    const wave = this.outbox.filling;
    const { unconverted } = this;
    try {
      const message = this.encoder.encode(record, wave);
      if (!message) return false;
      wave.messages.push(message);
      if (!unconverted.runs.isEmpty) unconverted.runs.succeeded(record);
    } catch (error) {
      const failure = unconverted.judge(identifyRecord(record), messageOf(error), error);
      if (failure) throw failure;
    }
    return true;
  }

  /** A schema concerns all of a table's records, so a failure here is never set aside. */
  private async prepare(record: ChangeRecord): Promise<void> {
    const { signal } = this.stopReading;
    for (let attempt = 1; ; attempt++) {
      try {
        return await this.inTime(this.encoder.prepare(record));
      } catch (cause) {
        const problem = `Cannot convert ${describe(identifyRecord(record))}: ${messageOf(cause)}`;
        if (cause instanceof FatalError || signal.aborted) {
          throw new FatalError(problem, undefined, { cause });
        }
        this.parts.log.warn(`${reasonOf(problem)}; trying again.`, { attempt });
      }
      this.outbox.dispatch();
      await pause(backoffDelay(attempt, LONGEST_CONVERTER_BACKOFF_MS), signal);
    }
  }

  private inTime<T>(work: Promise<T>): Promise<T> {
    return unlessAborted(work, this.outOfTime.signal);
  }
}
