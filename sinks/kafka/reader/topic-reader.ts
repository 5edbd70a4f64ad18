import { setTimeout as sleep } from 'node:timers/promises';
import { FatalError } from '../../../src/index.js';
import type { Broker, Cluster } from '../cluster/cluster.js';
import { Code } from '../protocol/error-codes.js';
import { committedRuns, type TopicRecord } from '../protocol/fetched.js';
import { describeErrorCode } from '../protocol/kafkajs.js';

export type { TopicRecord };

interface ReaderOptions {
  /** The next offset of each partition; others are read from their start. */
  readonly offsets?: Iterable<readonly [partition: number, offset: number]>;
  /** How long a read goes on trying without progress before it throws. 30 s by default. */
  readonly patienceMs?: number;
  /** The size of one reply, which a larger batch may exceed. 4 MiB by default. */
  readonly fetchBytes?: number;
  /** With this, a batch that is too large to unpack is passed over, and is no error. */
  readonly onTooLarge?: (problem: string) => void;
}

/** A transaction that stays open hides the end of a partition. */
export class HeldBack extends Error {}

/** By its name, or to this user. */
export class Forbidden extends FatalError {}

const [EARLIEST, LATEST] = [-2, -1];
const [READ_UNCOMMITTED, READ_COMMITTED] = [0, 1];
const FETCH_BYTES = 4 << 20;
const POLL_MS = 500;
const LONGEST_PAUSE_MS = 500;

/**
 * Reads a topic's committed records in bounded memory, each partition in order, through leader
 * moves. It joins no consumer group, so it writes nothing and needs only Read on the topic. A
 * waiting fetch holds up its connection: do not share the cluster with a producer.
 */
export class TopicReader {
  /** The next offset of each partition, past all that was yielded. */
  readonly offsets: Map<number, number>;
  private readonly patienceMs: number;
  private readonly fetchBytes: number;
  private readonly onTooLarge: ReaderOptions['onTooLarge'];
  private leaders: Map<number, Broker> | undefined;
  private turn = 0;

  constructor(
    private readonly cluster: Cluster,
    readonly topic: string,
    { offsets, patienceMs = 30_000, fetchBytes = FETCH_BYTES, onTooLarge }: ReaderOptions = {},
  ) {
    this.offsets = new Map(offsets);
    this.patienceMs = patienceMs;
    this.fetchBytes = fetchBytes;
    this.onTooLarge = onTooLarge;
  }

  /** 0 if the topic does not exist. */
  countPartitions(): Promise<number> {
    return this.persist(async () => (await this.findLeaders()).size);
  }

  /** Each partition's first offset, which is past 0 once retention has removed records. */
  findStarts(): Promise<Map<number, number>> {
    return this.persist(async () =>
      this.listOffsets(await this.findLeaders(), EARLIEST, READ_UNCOMMITTED),
    );
  }

  /**
   * Each partition's end. A transaction that is open holds the `stable` end back at its first
   * record, and so hides what others have committed since.
   */
  findEnds(which: 'written' | 'stable' = 'written'): Promise<Map<number, number>> {
    const isolation = which === 'stable' ? READ_COMMITTED : READ_UNCOMMITTED;
    return this.persist(async () => this.listOffsets(await this.findLeaders(), LATEST, isolation));
  }

  /**
   * Yields runs of one partition's records from `offsets` to `ends`. By default that is all that was
   * written before the call, so it waits for open transactions to end. A missing topic is empty.
   */
  async *readToEnd(ends?: ReadonlyMap<number, number>): AsyncGenerator<TopicRecord[]> {
    const goal = ends ?? (await this.findEnds());
    const left = () => [...goal].filter(([index, end]) => (this.offsets.get(index) ?? 0) < end);
    for (let movedAt = performance.now(); left().length > 0;) {
      const before = String([...this.offsets]);
      yield* this.poll(new Map(left()));
      if (String([...this.offsets]) !== before) movedAt = performance.now();
      else if (performance.now() - movedAt > this.patienceMs) {
        throw new HeldBack(
          `An open transaction has held back partition ${left()[0]![0]} of topic ${this.topic} for ${this.patienceMs} ms.`,
        );
      }
    }
  }

  /** Yields records as they come, also from a topic or partition that appears later. */
  async *follow(signal: AbortSignal): AsyncGenerator<TopicRecord[]> {
    try {
      while (!signal.aborted) {
        const count = await this.countPartitions();
        if (count === 0) await sleep(POLL_MS, undefined, { signal });
        else yield* this.poll(new Map(Array.from({ length: count }, (_, i) => [i, Infinity])));
      }
    } catch (error) {
      if (!signal.aborted) throw error;
    }
  }

  /** One fetch, from the leader whose turn it is. */
  private async *poll(ends: ReadonlyMap<number, number>): AsyncGenerator<TopicRecord[]> {
    for (const fetched of await this.persist(() => this.fetch([...ends.keys()]))) {
      const { partition } = fetched;
      const from = this.offsets.get(partition)!;
      const { topic, onTooLarge } = this;
      const range = { topic, from, end: ends.get(partition)!, onTooLarge };
      for await (const { records, next } of committedRuns(fetched, range)) {
        this.offsets.set(partition, next);
        if (records.length > 0) yield records;
      }
    }
  }

  private async fetch(wanted: readonly number[]) {
    const { topic, offsets } = this;
    const leaders = this.leaders ?? (await this.findLeaders());
    if (wanted.some((index) => !leaders.has(index))) throw new Error(`Topic ${topic} is gone.`);
    if (wanted.some((index) => !offsets.has(index))) {
      for (const [index, start] of await this.listOffsets(leaders, EARLIEST, READ_UNCOMMITTED)) {
        if (!offsets.has(index)) offsets.set(index, start);
      }
    }
    // A broker fills its reply in the order asked, so each partition comes first in its turn.
    const first = this.turn++ % wanted.length;
    const leader = leaders.get(wanted[first]!)!;
    const partitions = [...wanted.slice(first), ...wanted.slice(0, first)]
      .filter((index) => leaders.get(index) === leader)
      .map((index) => ({
        partition: index,
        fetchOffset: offsets.get(index)!,
        maxBytes: this.fetchBytes,
      }));
    const reply = await (
      await leader.connect()
    ).call('fetch', {
      topics: [{ topic, partitions }],
      maxWaitTime: Math.ceil(POLL_MS / new Set(leaders.values()).size),
      minBytes: 1,
      maxBytes: this.fetchBytes,
    });
    this.assertNoError(reply.errorCode);
    for (const { partition, errorCode } of reply.partitions) {
      // Its records have expired, or the topic was made anew.
      if (errorCode === Code.offsetOutOfRange) offsets.delete(partition);
      else this.assertNoError(errorCode);
    }
    return reply.partitions.filter(({ errorCode }) => errorCode === Code.none);
  }

  private async listOffsets(
    leaders: ReadonlyMap<number, Broker>,
    timestamp: number,
    isolationLevel: number,
  ): Promise<Map<number, number>> {
    const found = new Map<number, number>();
    for (const leader of new Set(leaders.values())) {
      const led = [...leaders.keys()].filter((index) => leaders.get(index) === leader);
      const partitions = led.map((partition) => ({ partition, timestamp }));
      const request = { isolationLevel, topics: [{ topic: this.topic, partitions }] };
      const { responses } = await (await leader.connect()).call('listOffsets', request);
      for (const { partition, errorCode, offset } of responses[0]!.partitions) {
        this.assertNoError(errorCode);
        found.set(partition, Number(offset));
      }
    }
    return found;
  }

  private async findLeaders(): Promise<Map<number, Broker>> {
    const { topicErrorCode, partitionMetadata } = (
      await this.cluster.metadata([this.topic], false)
    )[0]!;
    if (topicErrorCode !== Code.unknownTopicOrPartition) this.assertNoError(topicErrorCode);
    const leaders = new Map<number, Broker>();
    for (const { partitionId, leader } of partitionMetadata) {
      const broker = this.cluster.broker(leader);
      if (!broker)
        throw new Error(`Partition ${partitionId} of topic ${this.topic} has no leader.`);
      leaders.set(partitionId, broker);
    }
    return (this.leaders = leaders);
  }

  private async persist<T>(attempt: () => Promise<T>): Promise<T> {
    const deadline = performance.now() + this.patienceMs;
    for (let pauseMs = 20; ; pauseMs = Math.min(pauseMs * 2, LONGEST_PAUSE_MS)) {
      try {
        return await attempt();
      } catch (error) {
        this.leaders = undefined;
        const isOver = this.cluster.isHalted || performance.now() > deadline;
        // A cluster that has never answered is likelier misnamed than down.
        if (error instanceof FatalError || isOver || !this.cluster.hasAnswered) throw error;
      }
      await sleep(pauseMs);
    }
  }

  private assertNoError(code: number): void {
    if (code === Code.none) return;
    const problem = `Kafka refused to read topic ${this.topic}: ${describeErrorCode(code)}.`;
    if (code === Code.topicAuthorizationFailed) {
      throw new Forbidden(problem, 'Grant this user Read on the topic.');
    }
    throw code === Code.invalidTopic ? new Forbidden(problem) : new Error(problem);
  }
}
