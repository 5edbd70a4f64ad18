import { type protos, v1 } from '@google-cloud/pubsub';
import { type ClientOptions, grpc } from 'google-gax';
import { namedProject, type PubsubOptions } from './options.js';

/** Google serves this many calls at once on a connection, and the rest would queue. */
const CALLS_PER_CONNECTION = 100;
/** gRPC's own pauses grow to two minutes, and would outlast the delivery timeout. */
const RECONNECTING = {
  'grpc.initial_reconnect_backoff_ms': 100,
  'grpc.max_reconnect_backoff_ms': 1000,
};

export type PubsubMessage = protos.google.pubsub.v1.IPubsubMessage;

type Method = 'publish' | 'getTopic';
type Stub = Record<
  Method,
  (
    request: object,
    metadata: grpc.Metadata,
    options: grpc.CallOptions,
    done: (error: grpc.ServiceError | null) => void,
  ) => grpc.ClientUnaryCall
>;

interface Connection {
  readonly client: v1.PublisherClient;
  readonly stub: Stub;
  readonly compression: grpc.compressionAlgorithms;
}

export const codeOf = (error: unknown) => (error as Partial<grpc.ServiceError>).code;

export function endpointOf({ address, endpoint, region }: PubsubOptions): ClientOptions {
  const target = address ?? endpoint ?? (region && `${region}-pubsub.googleapis.com:443`);
  if (!target) return {};
  const colon = target.lastIndexOf(':');
  const where = { servicePath: target.slice(0, colon), port: Number(target.slice(colon + 1)) };
  if (!address) return where;
  // Without a universe, the library searches for credentials in order to learn it.
  return {
    ...where,
    sslCreds: grpc.credentials.createInsecure(),
    universeDomain: 'googleapis.com',
  };
}

/**
 * Single attempts at the Publisher API. The library finds credentials and builds the gRPC stubs;
 * its own calls are not used, because they cannot be cancelled and its ordered queue reorders.
 */
export class Publisher {
  /** Those that are not closed. */
  private readonly clients = new Set<v1.PublisherClient>();
  private readonly plain: Connection[] = [];
  private readonly compressing: Connection[] = [];
  private auth: ClientOptions['auth'];
  private readonly calls = new Set<grpc.ClientUnaryCall>();
  private turn = 0;

  constructor(private readonly options: PubsubOptions) {}

  /** Returns the project's id. */
  async connect(): Promise<string> {
    const { concurrency, compressFromBytes } = this.options;
    for (let calls = 0; calls < concurrency; calls += CALLS_PER_CONNECTION) {
      this.plain.push(await this.createConnection(grpc.compressionAlgorithms.identity));
      if (compressFromBytes < 0) continue;
      this.compressing.push(await this.createConnection(grpc.compressionAlgorithms.gzip));
    }
    return namedProject(this.options) ?? (await this.plain[0]!.client.getProjectId());
  }

  getTopic(topic: string): Promise<void> {
    return this.call(this.plain[0]!.stub, 'getTopic', { topic });
  }

  async publish(topic: string, messages: PubsubMessage[]): Promise<void> {
    const { compressFromBytes } = this.options;
    const compresses =
      compressFromBytes >= 0 &&
      messages.reduce((bytes, { data }) => bytes + (data?.length ?? 0), 0) >= compressFromBytes;
    const pool = compresses ? this.compressing : this.plain;
    // A trickle stays on the first connection.
    this.turn = this.calls.size === 0 ? 0 : (this.turn + 1) % pool.length;
    const connection = pool[this.turn]!;
    try {
      await this.call(connection.stub, 'publish', { topic, messages });
    } catch (error) {
      if (codeOf(error) === grpc.status.DEADLINE_EXCEEDED) await this.replace(connection, pool);
      throw error;
    }
  }

  cancelCalls(): void {
    for (const call of this.calls) call.cancel();
  }

  async close(): Promise<void> {
    this.cancelCalls();
    // One that found no credentials fails again here.
    const closing = [...this.clients].map((client) => client.close());
    this.clients.clear();
    await Promise.allSettled(closing);
  }

  /** gRPC would keep using a connection that has gone silent. The old one's calls may still end. */
  private async replace(old: Connection, pool: Connection[]): Promise<void> {
    if (!this.clients.delete(old.client)) return;
    pool[pool.indexOf(old)] = await this.createConnection(old.compression);
    await old.client.close();
  }

  private async createConnection(compression: grpc.compressionAlgorithms): Promise<Connection> {
    const client = new v1.PublisherClient({
      ...endpointOf(this.options),
      ...RECONNECTING,
      auth: this.auth,
      projectId: namedProject(this.options),
      'grpc.use_local_subchannel_pool': 1,
      'grpc.default_compression_algorithm': compression,
      'grpc.enable_retries': 0,
      'grpc.enable_channelz': 0,
    });
    this.auth = client.auth;
    this.clients.add(client);
    return { client, compression, stub: (await client.initialize()) as unknown as Stub };
  }

  private call(
    stub: Stub,
    method: Method,
    request: { topic: string; messages?: PubsubMessage[] },
  ): Promise<void> {
    const metadata = new grpc.Metadata();
    metadata.set('x-goog-request-params', `topic=${encodeURIComponent(request.topic)}`);
    const deadline = Date.now() + this.options.requestTimeoutMs;
    return new Promise((resolve, reject) => {
      const call = stub[method](request, metadata, { deadline }, (error) => {
        this.calls.delete(call);
        if (error) reject(error);
        else resolve();
      });
      this.calls.add(call);
    });
  }
}
