import { FatalError, messageOf } from '../../../src/index.js';
import { type Address, Connection, type ConnectionSettings, nameOf } from './connection.js';
import { PRODUCER } from '../protocol/error-codes.js';
import type { Apis, ReplyOf, RequestOf, TopicMetadata } from '../protocol/kafkajs.js';

/** A broker that limits connections is not asked for a spare one more often. */
const SPARE_RETRY_MS = 60_000;

/** An address, and the connection to it. */
export class Broker {
  failedAt = 0;
  private connection: Connection | undefined;
  private opening: Promise<Connection> | undefined;
  private readonly spares: Broker[] = [];

  constructor(private readonly dial: () => Connection) {}

  get usableConnection(): Connection | undefined {
    return this.connection?.isUsable ? this.connection : undefined;
  }

  async connect(): Promise<Connection> {
    return this.usableConnection ?? (this.opening ??= this.reopen());
  }

  /** The same address over further connections: those that are ready. The others open meanwhile. */
  readySpares(count: number): Broker[] {
    while (this.spares.length < count) this.spares.push(new Broker(this.dial));
    const wanted = this.spares.slice(0, count);
    for (const spare of wanted) {
      if (spare.usableConnection || Date.now() - spare.failedAt < SPARE_RETRY_MS) continue;
      spare.connect().catch(() => (spare.failedAt = Date.now()));
    }
    return wanted.filter((spare) => spare.usableConnection);
  }

  disconnect(): void {
    this.connection?.close();
    for (const spare of this.spares) spare.disconnect();
  }

  private reopen(): Promise<Connection> {
    this.connection?.close();
    const connection = (this.connection = this.dial());
    return connection
      .open()
      .then(() => connection)
      .finally(() => (this.opening = undefined));
  }
}

/** The brokers that are known, and requests that any of them can answer. */
export class Cluster {
  isHalted = false;
  hasAnswered = false;
  private readonly byAddress = new Map<string, Broker>();
  private readonly bootstrap: readonly Broker[];
  private byId = new Map<number, Broker>();
  private controllerId = -1;

  constructor(
    bootstrap: readonly Address[],
    private readonly settings: ConnectionSettings,
  ) {
    this.bootstrap = bootstrap.map((address) => this.brokerAt(address));
  }

  /** Proves that the addresses which the brokers advertise work too. */
  async open(): Promise<void> {
    try {
      await this.metadata([], false);
    } catch (error) {
      if (error instanceof FatalError) throw error;
      throw new FatalError(messageOf(error), `Check ${PRODUCER}bootstrap.servers.`);
    }
    try {
      await Promise.any([...this.byId.values()].map((broker) => broker.connect()));
    } catch (error) {
      const [first] = (error as AggregateError).errors as unknown[];
      if (first instanceof FatalError) throw first;
      throw new FatalError(
        `No broker answers at the address that it advertises. ${messageOf(first ?? 'None is up.')}`,
        "Set the brokers' advertised.listeners to addresses that this machine can reach.",
      );
    }
  }

  broker(id: number): Broker | undefined {
    return this.byId.get(id);
  }

  get controller(): Broker | undefined {
    return this.byId.get(this.controllerId);
  }

  async metadata(
    topics: readonly string[],
    allowAutoTopicCreation: boolean,
  ): Promise<readonly TopicMetadata[]> {
    const reply = await this.call('metadata', { topics, allowAutoTopicCreation });
    this.byId = new Map(reply.brokers.map((broker) => [broker.nodeId, this.brokerAt(broker)]));
    this.controllerId = reply.controllerId;
    return reply.topicMetadata;
  }

  /** Asks brokers in turn until one answers, the likeliest first. */
  async call<Api extends keyof Apis>(
    api: Api,
    request: RequestOf<Api>,
    preferred?: Broker,
  ): Promise<ReplyOf<Api>> {
    const rank = (broker: Broker) =>
      broker.failedAt - (broker === preferred ? 2 : 0) - (broker.usableConnection ? 1 : 0);
    const brokers = [...new Set([...this.byId.values(), ...this.bootstrap])];
    let firstError: unknown;
    for (const broker of brokers.sort((a, b) => rank(a) - rank(b))) {
      try {
        const reply = await (await broker.connect()).call(api, request);
        broker.failedAt = 0;
        this.hasAnswered = true;
        return reply;
      } catch (error) {
        if (error instanceof FatalError) throw error;
        broker.failedAt = Date.now();
        firstError ??= error;
      }
    }
    throw firstError;
  }

  /** Fails every request, now and until `resume`. */
  halt(): void {
    this.isHalted = true;
    for (const broker of this.byAddress.values()) broker.disconnect();
  }

  resume(): void {
    this.isHalted = false;
  }

  brokerAt({ host, port }: Address): Broker {
    const name = nameOf({ host, port });
    let broker = this.byAddress.get(name);
    if (!broker) {
      broker = new Broker(() => {
        if (this.isHalted) throw new Error('Sending to Kafka was stopped.');
        return new Connection({ host, port }, this.settings);
      });
      this.byAddress.set(name, broker);
    }
    return broker;
  }
}
