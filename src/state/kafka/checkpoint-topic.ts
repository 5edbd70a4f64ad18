import { randomBytes } from 'node:crypto';
import { hostname } from 'node:os';
import { createCluster } from '../../../sinks/kafka/client.js';
import { defaultTransactionalId } from '../../../sinks/kafka/transactions/coordinator.js';
import type { KafkaSink } from '../../../sinks/kafka/kafka-sink.js';
import { Forbidden, HeldBack } from '../../../sinks/kafka/reader/topic-reader.js';
import type { Transactor } from '../../../sinks/kafka/transactions/transactor.js';
import { pause } from '../../backoff.js';
import { FatalError, messageOf } from '../../errors.js';
import { damaged, decodeHead, decodeSchemas, encodeHead, encodeSchemas } from '../format.js';
import type { Checkpoint, StoreContext, StoreWarning } from '../store.js';
import { type Changes, jsonChange, readJson, readState, stateChanges } from './layout.js';
import { patiently } from './patience.js';
import { type Retry, StateLog } from './state-log.js';

/** Who last opened the topic. */
export interface Writer {
  readonly process: string;
  readonly transactionalId: string;
  /** The position has gone back to the state store, so the one here is out of date. */
  readonly isReleased: boolean;
}

export interface TopicContents {
  readonly writer: Writer | undefined;
  readonly checkpoint: Checkpoint | undefined;
}

const WRITER = 'writer';
const ABORT_WAIT_MS = 1000;

/** The checkpoint of exactly-once delivery, on the sink's cluster and under its transactional id. */
export class CheckpointTopic {
  readonly location: string;
  private readonly process = `process ${process.pid} on ${hostname()} #${randomBytes(8).toString('hex')}`;
  private readonly log: StateLog;
  private readonly closing = new AbortController();
  private readonly retry: Retry;
  /** The schemas that the topic is known to hold. */
  private stored: { readonly schemas: unknown; readonly checksum: string } | undefined;

  constructor(
    readonly name: string,
    { options, tuning }: KafkaSink,
    private readonly context: StoreContext,
  ) {
    const { pipeline, log } = context;
    const place = {
      topic: name,
      pipeline,
      transactionalId: options.transactionalId ?? defaultTransactionalId(pipeline),
      transactionTimeoutMs: options.transactionTimeoutMs,
      createCluster: () => createCluster(options, tuning),
    };
    this.log = new StateLog(place, log);
    this.location = this.log.location;
    this.retry = patiently(this.location, options.deliveryTimeoutMs, this.closing.signal, log);
  }

  get transactor(): Transactor {
    if (this.log.transactor) return this.log.transactor;
    throw new FatalError(`Records were sent while ${this.location} was not open.`);
  }

  prepare(): Promise<StoreWarning[]> {
    return this.atStart(() => this.retry(() => this.log.prepare({ dryRun: false })));
  }

  check(): Promise<StoreWarning[]> {
    return this.atStart(() => this.log.prepare({ dryRun: true }));
  }

  /** Whether it has a position, even one that is out of date. A topic that is forbidden has none. */
  async wasUsed(): Promise<boolean> {
    const { writer, checkpoint } = await this.glance().catch((error: unknown) => {
      if (error instanceof Forbidden) return { writer: undefined, checkpoint: undefined };
      throw error;
    });
    return checkpoint !== undefined && writer !== undefined;
  }

  /** Disturbs no writer. */
  async glance(): Promise<TopicContents> {
    await this.atStart(() => this.log.glance());
    return this.contents();
  }

  /** Fences first and then reads, so that nothing can be committed behind what it returns. */
  async seize(): Promise<TopicContents> {
    const { log, retry } = this;
    await retry(() => log.fence());
    await retry(() => log.read('stable'));
    const former = this.writer?.transactionalId;
    if (former !== undefined && former !== log.place.transactionalId) {
      await retry(() => log.fenceFormer(former));
    }
    for (let isFirst = true; !(await retry(() => this.readAll())); isFirst = false) {
      if (isFirst) this.context.log.warn(`Waiting for an open transaction in ${this.location}.`);
    }
    return this.contents();
  }

  /** The same under a new epoch, for the writer. Throws if another has opened the topic since. */
  async seizeAgain(): Promise<Checkpoint | undefined> {
    await this.abort();
    // First without fencing, so that a former writer does not disturb the present one.
    await this.retry(() => this.log.glance());
    this.assertStillWriter();
    const { checkpoint } = await this.seize();
    this.assertStillWriter();
    return checkpoint;
  }

  /** Commits this process as the writer, and the checkpoint in place of the topic's. */
  sign(checkpoint: Checkpoint | undefined, { isReleased }: { isReleased: boolean }): Promise<void> {
    const { transactionalId } = this.log.place;
    const writer: Writer = { process: this.process, transactionalId, isReleased };
    return this.commit(checkpoint, jsonChange(WRITER, writer));
  }

  /** Commits the checkpoint together with every record that the sink has sent since the last. */
  async commit(checkpoint: Checkpoint | undefined, more: Changes = new Map()): Promise<void> {
    const { log, stored } = this;
    let changes = stateChanges(log.parts, { head: undefined, schemas: undefined });
    let next: typeof stored;
    if (checkpoint) {
      const { position, schemas } = checkpoint;
      const document = stored && stored.schemas === schemas ? undefined : encodeSchemas(schemas);
      const { checksum } = document ?? stored!;
      const head = encodeHead({
        pipeline: this.context.pipeline,
        position,
        schemas: checksum,
      }).text;
      changes = stateChanges(log.parts, { head, schemas: document?.text });
      next = { schemas, checksum };
    }
    await log.commit(new Map([...changes, ...more]), this.retry);
    this.stored = next;
    if (this.transactor.hasStrayCommit) await this.seizeAgain();
  }

  async close(): Promise<void> {
    this.closing.abort();
    await this.abort();
    this.log.close();
  }

  /** A cluster that cannot be reached at first is likelier misnamed than down. */
  private async atStart<T>(step: () => Promise<T>): Promise<T> {
    try {
      await (await this.log.connect()).open();
      return await step();
    } catch (cause) {
      if (cause instanceof FatalError) throw cause;
      throw new FatalError(`Cannot use ${this.location}: ${messageOf(cause)}`, undefined, {
        cause,
      });
    }
  }

  private async abort(): Promise<void> {
    const done = new AbortController();
    await Promise.race([this.log.transactor?.abandon(), pause(ABORT_WAIT_MS, done.signal)]);
    done.abort();
  }

  private get writer(): Writer | undefined {
    return readJson<Writer>(this.log.parts, WRITER, this.location);
  }

  private async readAll(): Promise<boolean> {
    try {
      await this.log.read('written');
      return true;
    } catch (error) {
      if (error instanceof HeldBack) return false;
      throw error;
    }
  }

  private contents(): TopicContents {
    const { location, writer } = this;
    const { head: headText, schemas: schemasText } = readState(this.log.parts, location);
    if (headText === undefined) {
      if (schemasText !== undefined) throw damaged(location, 'its checkpoint is missing');
      this.stored = undefined;
      return { writer, checkpoint: undefined };
    }
    const head = decodeHead(headText, location, this.context.pipeline);
    if (schemasText === undefined) throw damaged(location, 'its schemas are missing');
    if (this.stored?.checksum !== head.schemas) {
      this.stored = { schemas: decodeSchemas(schemasText, location, head), checksum: head.schemas };
    }
    return { writer, checkpoint: { position: head.position, schemas: this.stored.schemas } };
  }

  private assertStillWriter(): void {
    const { writer, location } = this;
    if (!writer) throw damaged(location, 'it has vanished since this process read it');
    if (writer.process === this.process) return;
    throw new FatalError(
      `Another Tailrace (${writer.process.replace(/ #\w+$/, '')}) has taken over the state in ${location}.`,
      'Nothing is lost or repeated. Run one process for each pipeline, or give its replicas a shared state store.',
    );
  }
}
