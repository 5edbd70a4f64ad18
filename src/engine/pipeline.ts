import type { Converters } from '../converters/index.js';
import { FatalError, messageOf } from '../errors.js';
import type { Logger } from '../monitor/logger.js';
import type { ChangeRecord } from '../record/change-record.js';
import type { ReadOptions, Source, SourceBatch } from '../source/source.js';
import type { Checkpoint, StateStore } from '../state/store.js';
import { Delivery } from './delivery.js';
import { describeRecord } from './describe.js';
import { Ledger } from './ledger.js';
import type { EngineOptions } from './options.js';
import { Outbox } from './outbox.js';
import { RecordEncoder } from './record-encoder.js';
import type { Sink } from './sink.js';

const DEFAULT_QUEUE_BYTES = 4 << 20;

export interface PipelineParts {
  readonly source: Source;
  readonly converters: Converters;
  /** Open. */
  readonly sink: Sink;
  /** Acquired. */
  readonly store: StateStore;
  readonly options: EngineOptions;
  readonly log: Logger;
}

/** Moves records from the source to the sink, and the position from the sink to the store. */
export class Pipeline {
  private readonly stopReading = new AbortController();
  private readonly encoder: RecordEncoder;
  private readonly delivery: Delivery;
  private readonly ledger: Ledger;
  private readonly outbox: Outbox;
  private shutdownDeadline: NodeJS.Timeout | undefined;
  private failure: { readonly error: unknown } | undefined;

  constructor(private readonly parts: PipelineParts) {
    const { converters, sink, store, options, log } = parts;
    const onFailure = (error: unknown): void => this.fail(error);
    this.encoder = new RecordEncoder(converters);
    this.delivery = new Delivery(sink, log);
    this.ledger = new Ledger(store, options.saveIntervalMs, onFailure);
    this.outbox = new Outbox(options.queueBytes || DEFAULT_QUEUE_BYTES, {
      deliver: (messages) => this.delivery.deliver(messages),
      onDelivered: (checkpoint) => this.ledger.confirm(checkpoint),
      onFailure,
    });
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
    clearTimeout(this.shutdownDeadline);
    if (this.failure) throw this.failure.error;
  }

  stop(): void {
    this.stopReading.abort();
    const seconds = this.parts.options.terminationWaitSeconds;
    const giveUp = (): void =>
      this.delivery.giveUp(
        new FatalError(
          `The sink did not confirm the last records within ${seconds} s of the shutdown.`,
          'Nothing is lost: they will be sent again at the next start.',
        ),
      );
    this.shutdownDeadline ??= setTimeout(giveUp, seconds * 1000);
  }

  private fail(error: unknown): void {
    this.failure ??= { error };
    this.stop();
  }

  private async pump(saved: Checkpoint | undefined, options: ReadOptions): Promise<void> {
    for await (const batch of this.parts.source.read(saved, options)) {
      await this.accept(batch);
      if (options.signal.aborted) return;
    }
  }

  private async accept({ records, checkpoint, mustSave }: SourceBatch): Promise<void> {
    const { outbox } = this;
    for (let next = 0; (next = this.encodeRun(records, next)) < records.length; next++) {
      await this.encodeWithWaits(records[next]!);
    }
    if (checkpoint) outbox.filling.checkpoint = checkpoint;
    outbox.dispatch();
    if (mustSave) {
      await outbox.drain();
      await this.ledger.save();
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
    await this.encoder.prepare(record).catch((error: unknown) => {
      throw unconvertible(record, error);
    });
    await (travelsAlone ? this.outbox.drain() : this.outbox.waitForRoom());
    this.encode(record);
    if (travelsAlone) await this.outbox.drain();
  }

  private encode(record: ChangeRecord): boolean {
    const wave = this.outbox.filling;
    try {
      const message = this.encoder.encode(record, wave.arena);
      if (message) wave.messages.push(message);
      return message !== undefined;
    } catch (error) {
      throw unconvertible(record, error);
    }
  }
}

function unconvertible(record: ChangeRecord, cause: unknown): FatalError {
  const problem = `Cannot convert ${describeRecord(record)}: ${messageOf(cause)}`;
  return new FatalError(problem, undefined, { cause });
}
