import type { Client, Producer } from './addon.js';
import type { PulsarOptions } from './options.js';

interface Route {
  readonly producers: readonly Producer[];
  readonly expiresAt: number;
}

/** A producer for each partition of each topic in use. */
export class Producers {
  private readonly routes = new Map<string, Route>();
  private readonly byPartition = new Map<string, Producer>();

  constructor(
    private readonly client: Client,
    private readonly options: PulsarOptions,
    private readonly config: object,
  ) {}

  fullName(topic: string): string {
    return `persistent://${this.options.tenant}/${this.options.namespace}/${topic}`;
  }

  /** In the order of the partitions. Calls for one topic must not overlap. */
  async of(topic: string): Promise<readonly Producer[]> {
    const known = this.routes.get(topic);
    if (known && performance.now() < known.expiresAt) return known.producers;
    // The client would take what precedes the slash for part of the namespace.
    if (/[/\0]/.test(topic)) throw new Error('InvalidTopicName');
    const partitions = await this.client.getPartitionsForTopic(this.fullName(topic));
    const made = partitions.map((partition) => this.producerOf(partition));
    await Promise.allSettled(made);
    const producers = await Promise.all(made);
    const { updatePartitions, updatePartitionsSeconds } = this.options;
    const lifeMs = updatePartitions ? updatePartitionsSeconds * 1000 : Infinity;
    this.routes.set(topic, { producers, expiresAt: performance.now() + lifeMs });
    return producers;
  }

  /** After a failure, which may have left it unusable. */
  async discard(producer: Producer): Promise<void> {
    for (const [partition, known] of this.byPartition) {
      if (known === producer) this.byPartition.delete(partition);
    }
    for (const [topic, { producers }] of this.routes) {
      if (producers.includes(producer)) this.routes.delete(topic);
    }
    await producer.close().catch(() => {});
  }

  private async producerOf(topic: string): Promise<Producer> {
    const producer =
      this.byPartition.get(topic) ?? (await this.client.createProducer({ ...this.config, topic }));
    this.byPartition.set(topic, producer);
    return producer;
  }
}
