import type { Cluster } from '../../../sinks/kafka/cluster/cluster.js';
import { Code } from '../../../sinks/kafka/protocol/error-codes.js';
import { describeErrorCode } from '../../../sinks/kafka/protocol/kafkajs.js';
import { TopicReader } from '../../../sinks/kafka/reader/topic-reader.js';
import { readSetting } from '../../../sinks/kafka/cluster/topics.js';
import { FatalError, reasonOf } from '../../errors.js';
import type { StoreWarning } from '../store.js';

const COMPACTED = { 'cleanup.policy': 'compact' };
/** Every start reads the whole topic, and Kafka compacts only segments that are full. */
const KEPT_SHORT = {
  'segment.bytes': String(4 << 20),
  'delete.retention.ms': '600000',
  // Longer than a read takes, so that none loses a record to a newer one beyond its end.
  'min.compaction.lag.ms': '60000',
};
const CREATION_TIMEOUT_MS = 8000;

export interface StateTopic {
  readonly topic: string;
  /** The broker's default if absent. */
  readonly replicationFactor?: number | undefined;
}

/** Creates the topic, or with `dryRun` proves that it could, unless it exists and is compacted. */
export async function provision(
  cluster: Cluster,
  place: StateTopic,
  { dryRun }: { dryRun: boolean },
): Promise<StoreWarning[]> {
  const { topic } = place;
  if ((await new TopicReader(cluster, topic).countPartitions()) > 0) return inspect(cluster, topic);
  const create = async (settings: Record<string, string>) => {
    const configEntries = Object.entries(settings).map(([name, value]) => ({ name, value }));
    const { replicationFactor } = place;
    const topics = [{ topic, numPartitions: 1, replicationFactor, configEntries }];
    const request = { topics, timeout: CREATION_TIMEOUT_MS, validateOnly: dryRun };
    return (await cluster.call('createTopics', request, cluster.controller)).topicErrors[0]!;
  };
  let reply = await create({ ...COMPACTED, ...KEPT_SHORT });
  // Hosted clusters set bounds on segments.
  if (reply.errorCode === Code.policyViolation || reply.errorCode === Code.invalidConfig) {
    reply = await create(COMPACTED);
  }
  const { errorCode, errorMessage } = reply;
  if (errorCode === Code.none || errorCode === Code.topicAlreadyExists) return [];
  const reason = reasonOf(errorMessage ?? describeErrorCode(errorCode));
  throw new FatalError(
    `Kafka did not create the topic ${topic}, for the position: ${reason}.`,
    `Grant this user Create on it, or create it: kafka-topics --create --topic ${topic} --partitions 1 --config cleanup.policy=compact.`,
  );
}

async function inspect(cluster: Cluster, topic: string): Promise<StoreWarning[]> {
  const policy = await readSetting(cluster, topic, 'cleanup.policy');
  if (policy === 'compact') return [];
  const remedy = `kafka-configs --alter --topic ${topic} --add-config cleanup.policy=compact`;
  if (policy === undefined) {
    return [
      {
        problem: `This user may not see whether the topic ${topic} is compacted; if not, the position expires.`,
        remedy: `Grant it DescribeConfigs on the topic, or make sure: ${remedy}.`,
      },
    ];
  }
  throw new FatalError(
    `The topic ${topic} has cleanup.policy=${policy}, under which the position would expire.`,
    `Change it: ${remedy}.`,
  );
}
