import { randomBytes } from 'node:crypto';
import { type Login, OK } from './client-internals.js';
import { type ConnectionListener, StreamConnection } from './connection.js';
import type { StreamOptions } from './options.js';

const NO_SUCH_STREAM = 0x02;
const ALREADY_EXISTS = 0x05;

/** What trying again does not cure. */
const REFUSALS: Readonly<Record<number, string>> = {
  0x10: 'the user lacks the permission',
  0x11: 'the name or a retention setting is not allowed, or something else has that name',
};

export interface Publisher {
  readonly connection: StreamConnection;
  readonly id: number;
}

export class NoDestination extends Error {}

/**
 * The broker drops what a named publisher sends with an id below its last. With ids that only grow,
 * that stops an abandoned connection from delivering old records late. A name shared with another
 * process would have good records dropped instead.
 */
export function uniquePublisherName({ producerName }: StreamOptions): string {
  return `${producerName}-${randomBytes(8).toString('hex')}`;
}

/** Connections and the publishers on them, which all end when one does. */
export class Session {
  failure: Error | undefined;
  frameMax = 0;
  /** For each stream its publisher, or for each super stream those of its partitions. */
  readonly publishers = new Map<string, readonly Publisher[]>();
  private readonly connections: StreamConnection[] = [];
  private idsTaken = 0;

  constructor(
    private readonly login: Login,
    private readonly options: StreamOptions,
    private readonly publisherName: string,
    private readonly listener: ConnectionListener,
  ) {}

  async connect(): Promise<void> {
    if (this.failure) throw this.failure;
    const connection = new StreamConnection(this.login, this.options.rpcTimeout * 1000, {
      confirmed: (id) => this.listener.confirmed(id),
      failed: (error) => this.end(error),
    });
    this.connections.push(connection);
    this.idsTaken = 0;
    await connection.open();
    this.frameMax = Math.min(...this.connections.map(({ frameMax }) => frameMax));
  }

  /** Adds a destination to `publishers`, creating it if need be. Calls must not overlap. */
  async prepare(name: string): Promise<void> {
    if (Buffer.byteLength(name) > 255) {
      throw new NoDestination("a stream's name may have at most 255 bytes");
    }
    const publishers: Publisher[] = [];
    const streams = this.options.superStreams ? await this.partitionsOf(name) : [name];
    for (const stream of streams) publishers.push(await this.declarePublisher(stream));
    this.publishers.set(name, publishers);
  }

  end(error: Error): void {
    if (this.failure) return;
    this.failure = error;
    for (const connection of this.connections) connection.end(error);
    this.listener.failed(error);
  }

  private async declarePublisher(stream: string): Promise<Publisher> {
    if (this.idsTaken === this.options.publishersPerConnection) await this.connect();
    const connection = this.connections.at(-1)!;
    const publisher = { publisherId: this.idsTaken, publisherRef: this.publisherName, stream };
    let { code } = await connection.request('declarePublisher', publisher);
    if (code === NO_SUCH_STREAM) {
      const params = { stream, arguments: this.retention() };
      expectOk(await connection.request('createStream', params), `create stream ${stream}`);
      ({ code } = await connection.request('declarePublisher', publisher));
    }
    expectOk({ code }, `publish to stream ${stream}`);
    return { connection, id: this.idsTaken++ };
  }

  private async partitionsOf(superStream: string): Promise<readonly string[]> {
    const connection = this.connections[0]!;
    let found = await connection.request('partitions', { superStream });
    if (found.code === NO_SUCH_STREAM) {
      const { bindingKeys: named = [], partitions: length } = this.options;
      const bindingKeys = named.length > 0 ? [...named] : Array.from({ length }, (_, n) => `${n}`);
      const created = await connection.request('createSuperStream', {
        streamName: superStream,
        partitions: bindingKeys.map((key) => `${superStream}-${key}`),
        bindingKeys,
        arguments: this.retention(),
      });
      expectOk(created, `create super stream ${superStream}`);
      found = await connection.request('partitions', { superStream });
    }
    expectOk(found, `list the partitions of ${superStream}`);
    if (found.streams?.length) return found.streams;
    throw new NoDestination(`super stream ${superStream} has no partitions`);
  }

  private retention(): object {
    const { maxAge, maxLength, maxSegmentSize } = this.options;
    return {
      ...(maxAge && { 'max-age': `${maxAge}s` }),
      ...(maxLength && { 'max-length-bytes': maxLength }),
      ...(maxSegmentSize && { 'stream-max-segment-size-bytes': maxSegmentSize }),
    };
  }
}

function expectOk({ code }: { code: number }, action: string): void {
  if (code === OK || code === ALREADY_EXISTS) return;
  const refusal = REFUSALS[code];
  if (refusal) throw new NoDestination(`cannot ${action}: ${refusal}`);
  throw new Error(`cannot ${action}: the broker answered with code ${code}`);
}
