import type { TopicReadBack, TopicView } from '../../../src/index.js';
import { createCluster } from '../client.js';
import type { Cluster } from '../cluster/cluster.js';
import type { KafkaOptions } from '../options.js';
import { TopicReader, type TopicRecord } from './topic-reader.js';
import { tuningOf } from '../tuning.js';

/** For all of a topic's partitions together, since each holds a reply while they are merged. */
const BUFFERED_BYTES = 8 << 20;
const SMALLEST_FETCH_BYTES = 64 << 10;

export async function readTopics(options: KafkaOptions): Promise<TopicReadBack> {
  const cluster = await createCluster(options, tuningOf(options));
  try {
    await cluster.open();
  } catch (error) {
    cluster.halt();
    throw error;
  }
  return {
    holds: 'topics',
    view: async (topic) =>
      new CommittedTopic(cluster, topic, await new TopicReader(cluster, topic).findEnds()),
    close: () => cluster.halt(),
  };
}

interface Lane {
  readonly runs: AsyncIterator<TopicRecord[], void>;
  records: TopicRecord[];
}

class CommittedTopic implements TopicView {
  constructor(
    private readonly cluster: Cluster,
    private readonly topic: string,
    private readonly ends: ReadonlyMap<number, number>,
  ) {}

  /** Merged by time, since a key moves to another partition when the topic gets more of them. */
  async *read(since?: this): AsyncGenerator<TopicRecord[]> {
    const { cluster, topic, ends } = this;
    const fetchBytes = Math.max(Math.floor(BUFFERED_BYTES / ends.size), SMALLEST_FETCH_BYTES);
    let lanes = [...ends].map((end): Lane => {
      const reader = new TopicReader(cluster, topic, { offsets: since?.ends, fetchBytes });
      return { runs: reader.readToEnd(new Map([end])), records: [] };
    });
    for (;;) {
      for (const lane of lanes) {
        if (lane.records.length === 0) lane.records = (await lane.runs.next()).value ?? [];
      }
      lanes = lanes.filter(({ records }) => records.length > 0);
      if (lanes.length === 0) return;
      const [first, second] = lanes.sort((a, b) => timeOf(a) - timeOf(b)) as [Lane, Lane?];
      const limit = second ? timeOf(second) : Infinity;
      const later = first.records.findIndex(({ timestamp }) => timestamp > limit);
      yield first.records.splice(0, later < 0 ? Infinity : later);
    }
  }

  async hasLostMessages(): Promise<boolean> {
    const starts = await new TopicReader(this.cluster, this.topic).findStarts();
    return [...starts.values()].some((start) => start > 0);
  }
}

function timeOf({ records }: Lane): number {
  return records[0]!.timestamp;
}
