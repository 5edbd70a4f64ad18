import { setTimeout } from 'node:timers/promises';
import { defineSink, FatalError, isBookkeeping, messageOf } from '../../src/index.js';
import type { Message, SendFailure, Sink, SinkLimits } from '../../src/index.js';
import { ChangeReader, withoutValues } from './changes.js';
import { connect } from './connect.js';
import { jdbcOptions, type JdbcOptions } from './options.js';
import { type Work, Writer } from './writer.js';

export default defineSink({
  options: jdbcOptions,
  create: (options) => new JdbcSink(options),
  readBack: async (options) => (await import('./read-back.js')).readTables(options),
});

/** Keeps a copy of each table in MySQL, MariaDB or PostgreSQL. */
class JdbcSink implements Sink {
  readonly wants = { records: true } as const;
  readonly limits: SinkLimits;
  private readonly reader: ChangeReader;
  private connection = new AbortController();
  private writer: Writer | undefined;
  private failures = 0;

  constructor(private readonly options: JdbcOptions) {
    this.limits = {
      deliveryTimeoutMs: options.deliveryTimeoutMs,
      batchMessages: options.batchSize,
    };
    this.reader = new ChangeReader(options);
  }

  skips({ kind }: Message): boolean {
    return kind === 'ddl' || isBookkeeping(kind);
  }

  async open(): Promise<void> {
    await this.connected();
  }

  async send(messages: readonly Message[], signal: AbortSignal): Promise<readonly SendFailure[]> {
    const work: Work[] = [];
    let fault: string | undefined;
    try {
      for (const message of messages) {
        work.push({ message, changes: this.reader.changesOf(message.record!) });
      }
    } catch (error) {
      if (error instanceof FatalError) throw error;
      fault = `a value cannot be converted: ${withoutValues(error)}`;
    }
    const failures = work.length > 0 ? await this.write(work, signal) : [];
    if (fault === undefined) return failures;
    const rest = messages.slice(work.length);
    const reason = 'an earlier record was refused';
    if (failures.length > 0) return [...failures, { verdict: 'retry', messages: rest, reason }];
    return [
      { verdict: 'rejected', messages: rest.slice(0, 1), reason: fault },
      { verdict: 'retry', messages: rest.slice(1), reason },
    ];
  }

  private async write(work: readonly Work[], signal: AbortSignal): Promise<SendFailure[]> {
    const { maxRetries, retryWaitMs } = this.options;
    if (this.failures > 0) await setTimeout(retryWaitMs, undefined, { signal });
    const hangUp = (): void => this.connection.abort();
    signal.addEventListener('abort', hangUp);
    try {
      const failures = await (await this.connected()).write(work);
      this.failures = 0;
      return failures;
    } catch (error) {
      await this.close();
      if (error instanceof FatalError || ++this.failures <= maxRetries) throw error;
      throw new FatalError(
        `Could not write to the target database in ${this.failures} attempts: ${messageOf(error)}.`,
        'Nothing is lost: start again once it is back, or raise debezium.sink.jdbc.flush.failure.max.retries.',
      );
    } finally {
      signal.removeEventListener('abort', hangUp);
    }
  }

  async close(): Promise<void> {
    this.connection.abort();
    this.connection = new AbortController();
    this.writer = undefined;
  }

  private async connected(): Promise<Writer> {
    return (this.writer ??= new Writer(
      await connect(this.options, this.connection.signal),
      this.options,
    ));
  }
}
