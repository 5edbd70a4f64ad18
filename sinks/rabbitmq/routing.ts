import { FatalError, type Format, type Message, messageOf } from '../../src/index.js';
import { keyText } from '../common/message-text.js';
import { ACCESS_REFUSED, codeOf, type Link } from './link.js';
import { LONGEST_NAME, type RabbitMqOptions } from './options.js';

export interface Route {
  readonly exchange: string;
  readonly routingKey: string;
}

/** Only the latest heartbeats say anything, and nobody may ever take them. */
const HEARTBEATS_KEPT = 100;

/** Where messages go, and what has to exist there. It holds for as long as its link does. */
export class Routing {
  private readonly source: 'static' | 'topic' | 'key';
  /** For each topic that was looked at, whether its exchange exists. */
  private readonly hasExchange = new Map<string, boolean>();
  private readonly sideQueues = new Set<string>();

  constructor(
    private readonly link: Link,
    private readonly options: RabbitMqOptions,
    private readonly keyFormat: Format,
  ) {
    const fromTopic = options.routingKeyFromTopic && options.routingKey === undefined;
    this.source = options.routingKeySource ?? (fromTopic ? 'topic' : 'static');
  }

  exchangeOf(topic: string): string {
    return this.options.exchange ?? topic;
  }

  /** Looks at each new topic, and again at those whose exchange was missing. */
  async prepare(messages: readonly Message[]): Promise<void> {
    const seen = new Set<string>();
    for (const { topic } of messages) {
      if (this.hasExchange.get(topic) || seen.has(topic)) continue;
      seen.add(topic);
      this.hasExchange.set(topic, await this.prepareTopic(topic));
    }
  }

  /** Undefined if the exchange is missing. */
  routeOf(message: Message): Route | undefined {
    const { topic } = message;
    if (!this.hasExchange.get(topic)) return undefined;
    const routingKey =
      this.source === 'key' ? (keyText(message, this.keyFormat) ?? '') : this.fixedKeyOf(topic);
    return { exchange: this.exchangeOf(topic), routingKey };
  }

  /** Into a queue named like the topic, for DDL or a heartbeat that nothing else would take. */
  async sideRouteOf({ topic, kind }: Message): Promise<Route> {
    if (!this.sideQueues.has(topic)) {
      const maxLength = kind === 'heartbeat' ? HEARTBEATS_KEPT : undefined;
      await this.createQueue(topic, { durable: true, maxLength });
      this.sideQueues.add(topic);
    }
    return { exchange: '', routingKey: topic };
  }

  private fixedKeyOf(topic: string): string {
    return this.source === 'topic' ? topic : (this.options.routingKey ?? '');
  }

  private async prepareTopic(topic: string): Promise<boolean> {
    const exchange = this.exchangeOf(topic);
    if (Buffer.byteLength(exchange) > LONGEST_NAME) return false;
    if (!(await this.link.finds((channel) => channel.checkExchange(exchange)))) return false;
    const queue = this.source === 'key' ? '' : this.fixedKeyOf(topic);
    if (this.options.createQueues && queue !== '' && Buffer.byteLength(queue) <= LONGEST_NAME) {
      await this.createQueue(queue, { durable: this.options.durableQueues }, exchange);
    }
    return true;
  }

  /** One that exists keeps its settings and bindings. */
  private async createQueue(name: string, settings: object, exchange?: string): Promise<void> {
    if (await this.link.finds((channel) => channel.checkQueue(name))) return;
    try {
      await this.link.attempt(async (channel) => {
        await channel.assertQueue(name, settings);
        if (exchange !== undefined) await channel.bindQueue(name, exchange, name);
      });
    } catch (error) {
      if (codeOf(error) !== ACCESS_REFUSED) throw error;
      throw new FatalError(
        `Cannot create the queue ${name}: ${messageOf(error)}.`,
        'Create it, or give the user permission to.',
      );
    }
  }
}
