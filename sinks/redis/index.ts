import { defineSink, FatalError, messageOf } from '../../src/index.js';
import type { Message, SendFailure, Sink, SinkLimits } from '../../src/index.js';
import { type Client, createClient, logIn } from './connect.js';
import { redisOptions, type RedisOptions } from './options.js';

/** The server's default `proto-max-bulk-len`. */
const LARGEST_VALUE = 512 << 20;
const CLUSTER_CONCURRENCY = 32;
const REPLICA_WAIT_MS = 1000;

const REMEDIES: readonly (readonly [reply: RegExp, remedy: string])[] = [
  [
    /^(?:WRONGPASS|NOAUTH|ERR (?:AUTH|invalid password))/,
    'Check debezium.sink.redis.user and .password.',
  ],
  [
    /^NOPERM/,
    'Allow the user XADD, MULTI, EXEC, INFO and PING, and the keys that the topics name.',
  ],
  [
    /^WRONGTYPE/,
    'A key with the name of a topic holds something other than a stream; remove or rename it.',
  ],
  [/^ERR DB index/, 'Check debezium.sink.redis.db.index.'],
];

export default defineSink({ options: redisOptions, create: (options) => new RedisSink(options) });

/** A stream per topic. A batch is one transaction, so the server stores all of it or none. */
class RedisSink implements Sink {
  readonly limits: SinkLimits;
  private client: Client | undefined;
  private connecting: Promise<Client> | undefined;

  constructor(private readonly options: RedisOptions) {
    this.limits = {
      deliveryTimeoutMs: options.deliveryTimeoutMs,
      batchMessages: options.batchSize,
      messageBytes: LARGEST_VALUE,
      // A cluster's transaction cannot span keys.
      ...(options.isCluster && {
        laneOf: ({ topic }: Message) => topic,
        concurrency: CLUSTER_CONCURRENCY,
      }),
    };
  }

  skips({ kind }: Message): boolean {
    return kind === 'heartbeat' && this.options.skipsHeartbeats;
  }

  async open(): Promise<void> {
    await this.attempt((client) => client.ping());
  }

  async send(messages: readonly Message[], signal: AbortSignal): Promise<readonly SendFailure[]> {
    await this.attempt(async (client) => {
      await this.assertRoom(client);
      signal.throwIfAborted();
      const transaction = client.multi();
      for (const message of messages)
        transaction.xadd(message.topic, '*', ...this.fieldsOf(message));
      const failure = (await transaction.exec())?.find(([error]) => error)?.[0];
      if (failure) throw failure;
      while (this.options.waitsForReplica && (await client.wait(1, REPLICA_WAIT_MS)) === 0)
        signal.throwIfAborted();
    });
    return [];
  }

  async close(): Promise<void> {
    this.drop();
  }

  private fieldsOf({ key, value, headers }: Message): (Buffer | string)[] {
    const { layout, nullKey, nullValue } = this.options;
    if (layout === 'compact') return [key ?? nullKey, value ?? nullValue];
    const named = headers.flatMap((header) => [
      header.name.toUpperCase(),
      header.value ?? nullValue,
    ]);
    return ['key', key ?? nullKey, 'value', value ?? nullValue, ...named];
  }

  private async assertRoom(client: Client): Promise<void> {
    const { memoryLimitMb } = this.options;
    if (memoryLimitMb === 0) return;
    const used = Number(/^used_memory:(\d+)/m.exec(await client.info('memory'))?.[1]);
    if (used > memoryLimitMb * 2 ** 20) throw new Error(`Redis uses more than ${memoryLimitMb} MB`);
  }

  private async attempt(use: (client: Client) => Promise<unknown>): Promise<void> {
    const connecting = (this.connecting ??= this.connect());
    try {
      await use(await connecting);
    } catch (error) {
      // After a failover the address leads elsewhere, so even a refusal calls for a new connection.
      if (this.connecting === connecting) this.drop();
      // A transaction that was not run says why only in the replies to its commands.
      const reason = messageOf(
        (error as { previousErrors?: unknown[] }).previousErrors?.[0] ?? error,
      );
      const remedy = REMEDIES.find(([reply]) => reply.test(reason))?.[1];
      if (error instanceof FatalError) throw error;
      if (!this.options.isCluster && /^(?:MOVED|CROSSSLOT) /.test(reason)) {
        throw new FatalError(
          'Redis is a cluster.',
          'Set debezium.sink.redis.cluster.enabled=true.',
        );
      }
      throw remedy
        ? new FatalError(`Redis refused: ${reason.replace(/\.$/, '')}.`, remedy)
        : new Error(reason);
    }
  }

  private async connect(): Promise<Client> {
    const client = (this.client = await createClient(this.options));
    await logIn(client);
    return client;
  }

  private drop(): void {
    this.client?.disconnect();
    this.client = this.connecting = undefined;
  }
}
