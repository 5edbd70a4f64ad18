// Counts records where transactions are in use, and offsets count their markers too.
import { Cluster } from '../sinks/kafka/cluster/cluster.js';
import { TopicReader } from '../sinks/kafka/reader/topic-reader.js';
import type { KafkaCluster } from '../tools/servers/kafka.js';

const CLIENT = {
  clientId: 'bench',
  setupTimeoutMs: 10_000,
  requestTimeoutMs: 30_000,
  maxIdleMs: Infinity,
};

export function tallyCommitted(kafka: KafkaCluster, topics: string[]) {
  const [host, port] = kafka.brokers[0]!.address.split(':');
  const cluster = new Cluster([{ host: host!, port: Number(port) }], CLIENT);
  const readers = topics.map((topic) => new TopicReader(cluster, topic));
  let counted = 0;
  const sumOfEnds = async (which: 'stable' | 'written'): Promise<number> => {
    const ends = await Promise.all(readers.map((reader) => reader.findEnds(which)));
    return ends.flatMap((end) => [...end.values()]).reduce((sum, end) => sum + end, 0);
  };
  return {
    /** Cheap. Above 0 from the first write, so that the first transaction is timed too. */
    estimate: async () => (await sumOfEnds('stable')) || Math.sign(await sumOfEnds('written')),
    async count(): Promise<number> {
      for (const reader of readers) {
        const ends = await reader.findEnds('stable');
        for await (const records of reader.readToEnd(ends)) counted += records.length;
      }
      return counted;
    },
    close: (): void => cluster.halt(),
  };
}
