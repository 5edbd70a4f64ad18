import type { Cluster } from '../../../sinks/kafka/cluster/cluster.js';
import { Coordinator } from '../../../sinks/kafka/transactions/coordinator.js';
import { Producer, type ProducerSettings } from '../../../sinks/kafka/producer/producer.js';
import { HeldBack, TopicReader } from '../../../sinks/kafka/reader/topic-reader.js';
import { Transactor } from '../../../sinks/kafka/transactions/transactor.js';
import { ByteWriter } from '../../bytes/byte-writer.js';
import { Message, NULL_SIZE } from '../../engine/message.js';
import { TransactionAborted } from '../../engine/sink.js';
import { FatalError } from '../../errors.js';
import type { Logger } from '../../monitor/logger.js';
import type { ChangeRecord } from '../../record/change-record.js';
import type { StoreWarning } from '../store.js';
import type { Changes } from './layout.js';
import { provision, type StateTopic } from './provision.js';

interface StatePlace extends StateTopic {
  readonly pipeline: string;
  readonly transactionalId: string;
  readonly transactionTimeoutMs: number;
  createCluster(): Promise<Cluster>;
}

/** Takes a step, perhaps again after an outage. */
export type Retry = <T>(step: () => Promise<T>) => Promise<T>;

const READ_PATIENCE_MS = 1000;
const COORDINATOR_PATIENCE_MS = 5000;
/** The first use of transactions in a cluster creates their log. */
const FIRST_USE_PATIENCE_MS = 20_000;
const PRODUCER_SETTINGS: ProducerSettings = {
  acks: -1,
  maxInFlight: 1,
  batchBytes: 1_000_000,
  requestBytes: 1_000_000,
  maxRecordBytes: 1_000_000,
  metadataMaxAgeMs: 300_000,
  requestTimeoutMs: 10_000,
  createsNoTopics: true,
};

/** One pipeline's records in a compacted topic. Its calls must not overlap. */
export class StateLog {
  readonly location: string;
  /** As far as they have been read or written. */
  readonly parts = new Map<string, Buffer>();
  /** Set by `fence`. While it can commit, no other process has changed `parts`. */
  transactor: Transactor | undefined;
  private producer: Producer | undefined;
  private cluster: Promise<Cluster> | undefined;
  private offset = 0;
  private isClosed = false;

  constructor(
    readonly place: StatePlace,
    private readonly log: Logger,
  ) {
    this.location = `the Kafka topic ${place.topic}`;
  }

  /** Changes nothing if it is a dry run. */
  async prepare(options: { dryRun: boolean }): Promise<StoreWarning[]> {
    const cluster = await this.connect();
    await new Coordinator(cluster, this.place.transactionalId, FIRST_USE_PATIENCE_MS).check();
    return provision(cluster, this.place, options);
  }

  /**
   * Catches up with what is committed. To the `stable` end it never waits, but an open transaction
   * hides all that follows it; to the `written` end, it throws HeldBack if one stays open.
   */
  async read(end: 'stable' | 'written'): Promise<void> {
    const { topic, pipeline } = this.place;
    const reader = new TopicReader(await this.connect(), topic, { patienceMs: READ_PATIENCE_MS });
    const endOf = async (which: typeof end) => (await reader.findEnds(which)).get(0) ?? 0;
    const written = await endOf('written');
    if (written < this.offset) this.forget();
    if (written === this.offset) return;
    if (this.offset > 0) reader.offsets.set(0, this.offset);
    const prefix = `${pipeline}/`;
    const readTo = async (offset: number): Promise<void> => {
      for await (const records of reader.readToEnd(new Map([[0, offset]]))) {
        for (const { key, value } of records) {
          const name = key?.toString();
          if (name?.startsWith(prefix)) this.apply(name.slice(prefix.length), value);
        }
        this.offset = reader.offsets.get(0)!;
      }
      this.offset = reader.offsets.get(0) ?? this.offset;
    };
    if (end === 'written') await readTo(written);
    // The written end may lie inside a transaction.
    await readTo(await endOf('stable'));
  }

  /** For a process that must not fence: a killed writer's transaction may stay open for long. */
  async glance(): Promise<void> {
    await this.read('written').catch((error: unknown) => {
      if (!(error instanceof HeldBack)) throw error;
    });
  }

  /** Shuts out earlier writers, and settles their open transaction. Read to the end after it. */
  async fence(): Promise<void> {
    const { transactionalId, transactionTimeoutMs } = this.place;
    const cluster = await this.connect();
    const coordinator = new Coordinator(cluster, transactionalId, COORDINATOR_PATIENCE_MS);
    const producerIds = await Transactor.start(coordinator, transactionTimeoutMs);
    this.transactor = producerIds;
    this.producer = new Producer({ cluster, producerIds, log: this.log }, PRODUCER_SETTINGS);
  }

  /** The same for a writer that had another id. */
  async fenceFormer(transactionalId: string): Promise<void> {
    const former = new Coordinator(await this.connect(), transactionalId, COORDINATOR_PATIENCE_MS);
    await former.fence(this.place.transactionTimeoutMs);
  }

  /** Commits the changes, and all else that is in the open transaction. */
  async commit(changes: Changes, retry: Retry = (step) => step()): Promise<void> {
    const { transactor, producer, location } = this;
    if (!transactor || !producer)
      throw new TransactionAborted(`The writer of ${location} is spent.`);
    let unsent: readonly Message[] = [...changes].map((change) => this.messageOf(...change));
    await retry(async () => {
      const [failure] = await producer.send(unsent);
      if (!failure) return;
      if (failure.verdict === 'no-destination') throw this.vanished();
      if (failure.verdict === 'rejected') {
        throw new FatalError(
          `The position is too large for ${location}.`,
          "Raise the topic's max.message.bytes to 1048576.",
        );
      }
      unsent = failure.messages;
      throw new Error(failure.reason);
    });
    const { lastOffset } = producer.topics.get(this.place.topic).queues[0]!;
    if (lastOffset < this.offset) throw this.vanished();
    await retry(() => transactor.commit());
    for (const [name, value] of changes) this.apply(name, value);
    this.offset = lastOffset + 1;
  }

  /** Fails what is under way. The next call connects again, and has to fence again. */
  disconnect(): void {
    this.cluster?.then((cluster) => cluster.halt()).catch(() => {});
    this.cluster = this.transactor = this.producer = undefined;
  }

  close(): void {
    this.isClosed = true;
    this.disconnect();
  }

  async connect(): Promise<Cluster> {
    if (this.isClosed) throw new FatalError(`Stopped while using ${this.location}.`);
    return (this.cluster ??= this.place.createCluster());
  }

  private apply(name: string, value: Buffer | null): void {
    if (value) this.parts.set(name, Buffer.from(value));
    else this.parts.delete(name);
  }

  private forget(): void {
    this.parts.clear();
    this.offset = 0;
  }

  private vanished(): TransactionAborted {
    this.forget();
    return new TransactionAborted(`Kafka has lost the records of the topic ${this.place.topic}.`);
  }

  private messageOf(name: string, value: Buffer | null): Message {
    const { topic, pipeline } = this.place;
    const key = Buffer.from(`${pipeline}/${name}`);
    const arena = new ByteWriter(key.length + (value?.length ?? 0));
    arena.bytes(key);
    if (value) arena.bytes(value);
    const record = { kind: 'create', topic, partition: 0 } as ChangeRecord;
    return new Message(record, arena, 0, key.length, value?.length ?? NULL_SIZE, []);
  }
}
