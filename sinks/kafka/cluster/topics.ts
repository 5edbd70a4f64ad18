import type { Logger } from '../../../src/index.js';
import type { Cluster } from './cluster.js';
import { Code, explainOrThrow } from '../protocol/error-codes.js';
import { describeErrorCode, type TopicMetadata } from '../protocol/kafkajs.js';
import { PartitionQueue, type TopicRules } from '../producer/partition-queue.js';

export interface TopicSettings {
  readonly batchBytes: number;
  readonly maxRecordBytes: number;
  readonly metadataMaxAgeMs: number;
  readonly requestTimeoutMs: number;
  readonly hasBinaryKeys?: boolean;
  /** For topics that need settings of their own. */
  readonly createsNoTopics?: true;
}

const TOPIC_RESOURCE = 2;

/** Keeps each request well within what a controller creates at once. */
const CREATED_AT_ONCE = 100;

const CREATION_FORBIDDEN: readonly number[] = [
  Code.topicAuthorizationFailed,
  Code.clusterAuthorizationFailed,
  Code.policyViolation,
  Code.invalidTopic,
  Code.invalidRequest,
  Code.unsupportedVersion,
];

export class Topic implements TopicRules {
  /** Never shortened, because a queue remembers which sequence numbers it has used. */
  readonly queues: PartitionQueue[] = [];
  readonly hasLegalName: boolean;
  /** 0 while the topic is not known to exist. */
  partitionCount = 0;
  needsKeys = false;
  isStale = true;
  refreshedAt = 0;
  /** Why it does not exist yet. */
  problem = '';
  /** Why it never will, unless someone else creates it. */
  absence: string | undefined;
  creation: { readonly askedAt: number; readonly refusal?: string } | undefined;

  constructor(
    readonly name: string,
    public batchBytes: number,
    readonly maxRecordBytes: number,
    readonly hasBinaryKeys: boolean,
  ) {
    this.hasLegalName = /^(?!\.\.?$)[\w.-]{1,249}$/.test(name);
  }
}

/** Knows each topic's partitions and leaders, and creates those that are missing. */
export class Topics {
  private readonly byName = new Map<string, Topic>();

  constructor(
    private readonly cluster: Cluster,
    private readonly settings: TopicSettings,
    private readonly log: Logger,
  ) {}

  get(name: string): Topic {
    let topic = this.byName.get(name);
    if (!topic) {
      const { batchBytes, maxRecordBytes, hasBinaryKeys = false } = this.settings;
      topic = new Topic(name, batchBytes, maxRecordBytes, hasBinaryKeys);
      this.byName.set(name, topic);
    }
    return topic;
  }

  isFresh(topic: Topic, now: number): boolean {
    return !topic.isStale && now - topic.refreshedAt <= this.settings.metadataMaxAgeMs;
  }

  /** A topic that is still missing afterwards stays stale. */
  async refresh(topics: readonly Topic[]): Promise<void> {
    const missing = await this.describe(topics, false);
    const now = performance.now();
    const isOverdue = ({ creation }: Topic) =>
      !creation || now - creation.askedAt > this.settings.requestTimeoutMs;
    for (const topic of topics) topic.absence = undefined;
    if (this.settings.createsNoTopics) {
      for (const topic of missing) topic.absence = 'It does not exist';
      return;
    }
    const toCreate: Topic[] = [];
    for (const topic of missing.filter(isOverdue)) {
      if (topic.creation?.refusal === undefined) toCreate.push(topic);
      else giveUpOn(topic);
    }
    for (let at = 0; at < toCreate.length; at += CREATED_AT_ONCE) {
      await this.create(toCreate.slice(at, at + CREATED_AT_ONCE));
    }
    // Some clusters forbid the request, yet create a topic that a producer asks about.
    const refused = missing.filter(({ creation }) => creation?.refusal !== undefined);
    if (refused.length > 0) await this.describe(refused, true);
  }

  setting(topic: string, key: string): Promise<string | undefined> {
    return readSetting(this.cluster, topic, key);
  }

  /** Returns those that do not exist. */
  private async describe(topics: readonly Topic[], autoCreate: boolean): Promise<Topic[]> {
    const missing: Topic[] = [];
    const names = topics.map((topic) => topic.name);
    for (const metadata of await this.cluster.metadata(names, autoCreate)) {
      const topic = this.get(metadata.topic);
      const code = metadata.topicErrorCode;
      if (code === Code.none && metadata.partitionMetadata.length > 0) {
        update(topic, metadata);
        continue;
      }
      topic.isStale = true;
      topic.problem ||= `Topic ${topic.name} does not exist yet.`;
      if (code === Code.unknownTopicOrPartition) missing.push(topic);
      else if (autoCreate && code === Code.topicAuthorizationFailed) giveUpOn(topic);
      else topic.problem = explainOrThrow(code, `describe topic ${topic.name}`);
    }
    return missing;
  }

  private async create(topics: readonly Topic[]): Promise<void> {
    const request = {
      topics: topics.map(({ name }) => ({ topic: name })),
      timeout: Math.ceil(this.settings.requestTimeoutMs * 0.8),
    };
    const reply = await this.cluster.call('createTopics', request, this.cluster.controller);
    const askedAt = performance.now();
    for (const { topic: name, errorCode, errorMessage } of reply.topicErrors) {
      const topic = this.get(name);
      if (errorCode === Code.none) {
        this.log.info('Created a Kafka topic', { topic: name });
        for (const queue of topic.queues) queue.isInDoubt = false;
      }
      if (errorCode === Code.none || errorCode === Code.topicAlreadyExists) {
        topic.creation = { askedAt };
        continue;
      }
      const refusal = errorMessage ?? `${describeErrorCode(errorCode)}.`;
      topic.problem = `Kafka did not create topic ${name}: ${refusal}`;
      topic.creation = CREATION_FORBIDDEN.includes(errorCode) ? { askedAt, refusal } : undefined;
    }
  }
}

/** Undefined if this user may not read it. */
export async function readSetting(
  cluster: Cluster,
  topic: string,
  key: string,
): Promise<string | undefined> {
  const resources = [{ type: TOPIC_RESOURCE, name: topic, configNames: [key] }];
  const reply = await cluster.call('describeConfigs', { resources }).catch(() => undefined);
  return reply?.resources[0]?.configEntries[0]?.configValue ?? undefined;
}

function giveUpOn(topic: Topic): void {
  const refusal = topic.creation?.refusal?.replace(/\.$/, '');
  topic.absence = `Kafka refused to create it (${refusal}); this user may need a grant of Create`;
}

function update(topic: Topic, { partitionMetadata }: TopicMetadata): void {
  topic.partitionCount = partitionMetadata.length;
  while (topic.queues.length < topic.partitionCount) {
    topic.queues.push(new PartitionQueue(topic, topic.queues.length));
  }
  for (const { partitionId, leader } of partitionMetadata) {
    topic.queues[partitionId]!.leaderId = leader;
  }
  topic.refreshedAt = performance.now();
  topic.isStale = topic.needsKeys = false;
  topic.creation = topic.absence = undefined;
  topic.problem = '';
}
