import { createCluster } from '../../../sinks/kafka/client.js';
import type { Cluster } from '../../../sinks/kafka/cluster/cluster.js';
import { PRODUCER } from '../../../sinks/kafka/protocol/error-codes.js';
import { TopicReader, type TopicRecord } from '../../../sinks/kafka/reader/topic-reader.js';
import { pause } from '../../backoff.js';
import { messageOf } from '../../errors.js';
import { type ChannelContext, Persistence, unlessStopped } from './channel.js';
import { GroupNotGranted, GroupOffsets } from './kafka-offsets.js';
import { CONSUMER, type ConsumerOptions } from './kafka-options.js';
import { MOST_SIGNAL_BYTES } from './parse.js';

/** Kafka forgets a group's offsets a week after its last commit, by default. */
const RECOMMIT_MS = 3_600_000;
const PATIENCE_MS = 2000;
const LONGEST_PAUSE_MS = 1000;

interface SignalTopic {
  readonly client: ConsumerOptions;
  readonly topic: string;
  readonly group: string;
  /** The key of the signals that are meant for us. */
  readonly prefix: string;
  readonly pipeline: string;
}

export class KafkaChannel {
  private readonly persistence: Persistence;
  private cluster: Cluster | undefined;
  /** The next offset of each partition, past all that was settled. */
  private handled = new Map<number, number>();
  private committed = { offsets: '', at: 0 };

  constructor(
    private readonly settings: SignalTopic,
    private readonly context: ChannelContext,
  ) {
    this.persistence = new Persistence(`The signal topic ${settings.topic}`, context);
  }

  async run(onLook: () => void): Promise<void> {
    const { stopped, pollIntervalMs } = this.context;
    const group = await this.attempt(() => this.join());
    while (group && !stopped.aborted) {
      await this.attempt(() => this.commit(group));
      const records = (await this.attempt(() => this.poll())) ?? [];
      // All are passed on at once, or a run that only catches up would end between two of them.
      const outcomes = records.map((record) => this.obey(record));
      onLook();
      if (records.length === 0) await pause(Math.min(pollIntervalMs, LONGEST_PAUSE_MS), stopped);
      for (const [index, record] of records.entries()) {
        if (!(await unlessStopped(outcomes[index]!, stopped))) break;
        this.handled.set(record.partition, record.offset + 1);
        if (this.isOurs(record)) await this.retry(() => this.commit(group));
      }
    }
    this.cluster?.halt();
  }

  /**
   * In a group of its own, or else pipelines that share a topic would commit past each other's
   * signals. It starts where Debezium's group stopped, and uses that one if no other is granted.
   */
  private async join(): Promise<GroupOffsets> {
    const { client, topic, group, pipeline } = this.settings;
    const cluster = (this.cluster ??= await createCluster(client));
    const shared = new GroupOffsets(cluster, topic, group);
    const own = new GroupOffsets(cluster, topic, `${group}.${pipeline}`);
    const ownOffsets = await own.fetch().catch(unlessNotGranted);
    const sharedOffsets = () =>
      ownOffsets ? shared.fetch().catch(unlessNotGranted) : shared.fetch();
    this.handled = new Map(ownOffsets?.size ? ownOffsets : await sharedOffsets());
    if (this.handled.size === 0 && client.startsAt === 'latest') {
      this.handled = await new TopicReader(cluster, topic, { patienceMs: 0 }).findEnds();
    }
    this.context.log.info(`Reading signals from the topic ${topic}.`);
    return ownOffsets ? own : shared;
  }

  /** The next run of records, if there is one. */
  private async poll(): Promise<TopicRecord[]> {
    const { handled } = this;
    const reader = new TopicReader(this.cluster!, this.settings.topic, {
      patienceMs: PATIENCE_MS,
      onTooLarge: (problem) => this.context.log.warn(`Signals are refused. ${problem}`),
    });
    const ends = await reader.findEnds('stable');
    for (const [partition, offset] of handled) {
      const isMadeAnew = offset > (ends.get(partition) ?? Infinity);
      reader.offsets.set(partition, isMadeAnew ? 0 : offset);
    }
    for await (const records of reader.readToEnd(ends)) return records;
    // Past the markers of transactions, and records that have expired.
    this.handled = reader.offsets;
    return [];
  }

  private async obey(record: TopicRecord): Promise<void> {
    const { topic, prefix } = this.settings;
    const { inbox, log } = this.context;
    const where = `at offset ${record.offset} of ${topic}-${record.partition}`;
    if (!record.value?.length) return;
    // One byte past the limit is enough to have it refused.
    const json = record.value.toString('utf8', 0, MOST_SIGNAL_BYTES + 1);
    if (this.isOurs(record)) await inbox.receive(json, 'kafka', where);
    else log.info(`Passed over the signal ${where}, as its key is not ${prefix}.`);
  }

  private isOurs({ key }: TopicRecord): boolean {
    return key?.toString() === this.settings.prefix;
  }

  private async commit(group: GroupOffsets): Promise<void> {
    const now = { offsets: String([...this.handled]), at: Date.now() };
    if (now.offsets === this.committed.offsets && now.at - this.committed.at < RECOMMIT_MS) return;
    await group.commit(this.handled);
    this.committed = now;
  }

  /** For steps that a shutdown need not wait for. */
  private async attempt<T>(step: () => Promise<T>): Promise<T | undefined> {
    return (await unlessStopped(this.retry(step), this.context.stopped))?.result;
  }

  private retry<T>(step: () => Promise<T>): Promise<T | undefined> {
    return this.persistence.until(() =>
      step().catch((cause: unknown) => {
        // The sink's own errors name its keys.
        throw new Error(messageOf(cause).replaceAll(PRODUCER, CONSUMER), { cause });
      }),
    );
  }
}

function unlessNotGranted(error: unknown): undefined {
  if (error instanceof GroupNotGranted) return undefined;
  throw error;
}
