import {
  FatalError,
  type Message,
  messageOf,
  type SendFailure,
  type Sink,
  type SinkContext,
  type SinkLimits,
} from '../../src/index.js';
import { Failures } from '../common/failures.js';
import { endOfKeyRun, KeySet } from '../common/key-runs.js';
import { ACCESS_REFUSED, addressOf, codeOf, Link } from './link.js';
import { LONGEST_NAME, PREFIX, type RabbitMqOptions } from './options.js';
import { type Headers, type Publication, publish } from './publish.js';
import { type Route, Routing } from './routing.js';

const BATCH_MESSAGES = 5000;
/** amqplib encodes a message's headers in a buffer of 64 KiB. */
const LARGEST_HEADERS = 60_000;
const HEADER_OVERHEAD = 6;
const NO_HEADERS: Headers = {};
const TOO_LARGE = /larger than (?:configured )?max size (\d+)/;

export class RabbitMqSink implements Sink {
  readonly limits: SinkLimits;
  private readonly tombstone: Buffer;
  private link: Link | undefined;
  private routing!: Routing;
  /** The broker tells it only when it is broken. */
  private largestBody = Infinity;
  /** A full queue may refuse one change of a key and take the next, if both are on their way. */
  private hasMetFullQueue = false;

  constructor(
    private readonly options: RabbitMqOptions,
    private readonly context: SinkContext,
  ) {
    this.limits = { deliveryTimeoutMs: options.deliveryTimeoutMs, batchMessages: BATCH_MESSAGES };
    this.tombstone = Buffer.from(options.nullValue);
  }

  async open(): Promise<void> {
    const { exchange } = this.options;
    const link = await this.connected().catch((error: unknown) => {
      if (error instanceof FatalError) throw error;
      const { hostname, port } = addressOf(this.options);
      throw new FatalError(
        `Cannot connect to RabbitMQ at ${hostname}:${port}: ${messageOf(error)}.`,
        `Check ${PREFIX}connection.*.`,
      );
    });
    if (exchange && !(await link.finds((channel) => channel.checkExchange(exchange)))) {
      const remedy = `Create it, or change ${PREFIX}exchange.`;
      throw new FatalError(`RabbitMQ has no exchange ${exchange}.`, remedy);
    }
  }

  async send(messages: readonly Message[], signal: AbortSignal): Promise<readonly SendFailure[]> {
    const link = await this.connected();
    await this.routing.prepare(messages);
    const failures = new Failures();
    let start = 0;
    while (start < messages.length && !failures.retries && !link.failure) {
      signal.throwIfAborted();
      const end = this.hasMetFullQueue ? endOfKeyRun(messages, start) : messages.length;
      await this.sendRun(link, messages.slice(start, end), failures);
      start = end;
    }
    const reason = link.failure?.message ?? 'an earlier record was refused';
    for (const message of messages.slice(start)) failures.add('retry', message, reason);
    return failures.list();
  }

  async close(): Promise<void> {
    this.link?.end(new Error('the sink was closed'));
  }

  private async connected(): Promise<Link> {
    if (this.link && !this.link.failure) return this.link;
    const link = (this.link = new Link());
    this.routing = new Routing(link, this.options, this.context.formats.key);
    await link.open(this.options, this.context.log);
    return link;
  }

  private async sendRun(link: Link, run: readonly Message[], failures: Failures): Promise<void> {
    const { deliveryMode } = this.options;
    const publications: Publication[] = [];
    const routable: Publication[] = [];
    for (const message of run) {
      const route = this.routing.routeOf(message);
      const publication = this.publicationOf(message, route);
      const refusal = this.refusalOf(publication);
      if (refusal) {
        failures.add('rejected', message, refusal);
        continue;
      }
      publications.push(publication);
      if (route) routable.push(publication);
    }
    await publish(link.channel, routable, deliveryMode);

    for (const [at, publication] of publications.entries()) {
      const { message, outcome } = publication;
      if (outcome !== 'unroutable' || !isSideRecord(message)) continue;
      const route = await this.routing.sideRouteOf(message);
      publications[at] = { ...publication, route, outcome: 'unconfirmed' };
    }
    const rerouted = publications.filter(({ route }) => route.exchange === '');
    await publish(link.channel, rerouted, deliveryMode);
    this.judge(publications, link.failure, failures);
  }

  private publicationOf(message: Message, route: Route | undefined): Publication {
    const isBinary = this.context.formats.header.content === 'binary';
    const headers: Headers =
      message.headers.length === 0
        ? NO_HEADERS
        : Object.fromEntries(
            message.headers.map(({ name, value }) => [
              name,
              isBinary ? value : (value?.toString() ?? null),
            ]),
          );
    return {
      message,
      route: route ?? { exchange: this.routing.exchangeOf(message.topic), routingKey: '' },
      body: message.value ?? this.tombstone,
      headers,
      outcome: route ? 'unconfirmed' : 'unroutable',
    };
  }

  private refusalOf({ message, route, body }: Publication): string | undefined {
    if (body.length > this.largestBody) {
      return `its limit is ${this.largestBody} bytes, the broker's max_message_size`;
    }
    if (Buffer.byteLength(route.routingKey) > LONGEST_NAME) {
      return `a routing key may have at most ${LONGEST_NAME} bytes; a key is shorter with debezium.format.key.schemas.enable=false`;
    }
    let size = 0;
    for (const { name, value } of message.headers) {
      const nameSize = Buffer.byteLength(name);
      if (nameSize > LONGEST_NAME) return `a header's name may have at most ${LONGEST_NAME} bytes`;
      if (name === 'CC' || name === 'BCC') return `the broker reserves the header ${name}`;
      size += HEADER_OVERHEAD + nameSize + (value?.length ?? 0);
    }
    return size > LARGEST_HEADERS ? `headers may have at most ${LARGEST_HEADERS} bytes` : undefined;
  }

  /** What follows an unconfirmed change of its key is sent again too, to end in order. */
  private judge(publications: Publication[], failure: Error | undefined, failures: Failures): void {
    if (failure) this.learnFrom(failure);
    const behind = new KeySet();
    for (const { message, route, outcome } of publications) {
      if (outcome === 'unconfirmed' || behind.has(message)) {
        behind.add(message);
        this.hasMetFullQueue ||= !failure;
        failures.add('retry', message, failure?.message ?? 'a queue is full or unavailable');
      } else if (outcome === 'unroutable') {
        const reason = `exchange ${route.exchange} is missing, or no queue is bound to it for this record`;
        failures.add('no-destination', message, reason);
      }
    }
  }

  private learnFrom(failure: Error): void {
    if (codeOf(failure) === ACCESS_REFUSED) {
      const remedy = 'Give the user write permission on that exchange.';
      throw new FatalError(`RabbitMQ refused a record: ${failure.message}.`, remedy);
    }
    const limit = TOO_LARGE.exec(failure.message)?.[1];
    if (limit) this.largestBody = Number(limit);
  }
}

/** Records that no table's consumer asks for, and so that few brokers have a route for. */
function isSideRecord({ kind }: Message): boolean {
  return kind === 'ddl' || kind === 'heartbeat';
}
