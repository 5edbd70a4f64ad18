import { isDeepStrictEqual } from 'node:util';
import { backoffDelay, pause } from '../backoff.js';
import { FatalError } from '../errors.js';
import type { ReadOptions } from '../source/source.js';
import type { Checkpoint } from '../state/store.js';
import { unlessAborted } from './abort.js';
import { Pipeline, type PipelineParts } from './pipeline.js';
import { TransactionAborted } from './sink.js';

const MOST_FRUITLESS_ATTEMPTS = 5;
const LONGEST_BACKOFF_MS = 1000;

/** A pipeline that, when the sink's transaction is aborted, starts again from the last commit. */
export class RewindingPipeline {
  private readonly stopping = new AbortController();
  private pipeline: Pipeline | undefined;

  constructor(private readonly parts: PipelineParts) {}

  async run(saved: Checkpoint | undefined, options: Omit<ReadOptions, 'signal'>): Promise<void> {
    try {
      await this.runAndRewind(saved, options);
    } catch (error) {
      // A successor aborts the transaction too, and either news may come first.
      if (this.parts.store.rewind) this.parts.store.lease.lost.throwIfAborted();
      throw error;
    }
  }

  private async runAndRewind(
    first: Checkpoint | undefined,
    options: Omit<ReadOptions, 'signal'>,
  ): Promise<void> {
    const { store, log } = this.parts;
    const { signal } = this.stopping;
    let saved = first;
    for (let attempt = 1, isRewound = false; !signal.aborted; attempt++) {
      try {
        this.pipeline = new Pipeline(this.parts);
        return await this.pipeline.run(saved, { ...options, isRewound });
      } catch (error) {
        if (!(error instanceof TransactionAborted) || !store.rewind || signal.aborted) throw error;
        const committed = await unlessAborted(store.rewind(), signal);
        if (!isDeepStrictEqual(committed?.position, saved?.position)) {
          isRewound = true;
          attempt = 0;
        }
        if (attempt === MOST_FRUITLESS_ATTEMPTS) throw neverCommits(error);
        log.warn(`${error.problem} Reading again from the last commit.`);
        saved = committed;
        await pause(backoffDelay(attempt, LONGEST_BACKOFF_MS), signal);
      }
    }
  }

  stop(): void {
    this.stopping.abort(new FatalError('Stopped while going back to the last commit.'));
    this.pipeline?.stop();
  }
}

function neverCommits(cause: TransactionAborted): FatalError {
  return new FatalError(
    `The same transaction was aborted ${MOST_FRUITLESS_ATTEMPTS} times. ${cause.problem}`,
    'The snapshot of a table without a key is one transaction: if that takes too long, give the table a key, or raise debezium.sink.kafka.producer.transaction.timeout.ms.',
    { cause },
  );
}
