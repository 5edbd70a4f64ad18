// All that we use of rabbitmq-stream-js-client's internals; its version is pinned. Its public client
// cannot report a refused login, throws from socket events when the broker hangs up, and overfills
// frames. So we keep its handshake, requests and responses, and listen to the socket ourselves.
import { createRequire } from 'node:module';
import type { Socket } from 'node:net';
import type { ConnectionOptions } from 'node:tls';

export interface Login {
  readonly hostname: string;
  readonly port: number;
  readonly username: string;
  readonly password: string;
  readonly vhost: string;
  readonly connectionName: string;
  readonly ssl: ConnectionOptions | undefined;
  /** 0 takes the broker's. */
  readonly frameMax: number;
  readonly heartbeat: number;
}

export interface Response {
  readonly code: number;
  /** Of a partitions query. */
  readonly streams?: string[];
}

/** Each is a name and its parameters. */
export type Request =
  | ['declarePublisher', { publisherId: number; publisherRef: string; stream: string }]
  | ['createStream', { stream: string; arguments: object }]
  | ['partitions', { superStream: string }]
  | [
      'createSuperStream',
      { streamName: string; partitions: string[]; bindingKeys: string[]; arguments: object },
    ];

interface LibraryConnection {
  readonly socket: Socket;
  frameMax: number;
  received(frame: Buffer): void;
  sendAndWait(request: object): Promise<Response>;
  exchangeProperties(): Promise<{ properties: Record<string, string> }>;
  tune(heartbeat: number): Promise<{ heartbeat: number }>;
  exchangeCommandVersions(): Promise<unknown>;
  peerProperties: Record<string, string>;
}

const REQUEST_CLASSES = {
  handshake: ['sasl_handshake_request', 'SaslHandshakeRequest'],
  authenticate: ['sasl_authenticate_request', 'SaslAuthenticateRequest'],
  open: ['open_request', 'OpenRequest'],
  declarePublisher: ['declare_publisher_request', 'DeclarePublisherRequest'],
  createStream: ['create_stream_request', 'CreateStreamRequest'],
  partitions: ['partitions_query', 'PartitionsQuery'],
  createSuperStream: ['create_super_stream_request', 'CreateSuperStreamRequest'],
} as const;

export const OK = 0x01;
/** Size, command, version, correlation id and code. */
const BARE_RESPONSE_BYTES = 14;

const silent = { debug() {}, info() {}, warn() {}, error() {} };

const load = (file: string) =>
  createRequire(import.meta.url)(`rabbitmq-stream-js-client/dist/${file}.js`);

export class ProtocolClient {
  private readonly connection: LibraryConnection;

  /** Starts connecting. */
  constructor(private readonly login: Login) {
    const params = { ...login, connectionName: asBytes(login.connectionName) };
    this.connection = load('connection').create(silent, params);
    this.connection.frameMax = login.frameMax;
  }

  get socket(): Socket {
    return this.connection.socket;
  }

  /** Known after login. 0: no limit. */
  get frameMax(): number {
    return this.connection.frameMax;
  }

  /** Gives the code of the step that was refused, or OK and the seconds between heartbeats. */
  async logIn(): Promise<{ code: number; heartbeat?: number }> {
    const { connection, login } = this;
    const { username, password } = login;
    connection.peerProperties = (await connection.exchangeProperties()).properties;
    await this.send('handshake', {});
    const user = await this.send('authenticate', { mechanism: 'PLAIN', username, password });
    if (user.code !== OK) return user;
    const { heartbeat } = await connection.tune(login.heartbeat);
    const { code } = await this.send('open', { virtualHost: login.vhost });
    if (code === OK) await connection.exchangeCommandVersions();
    return { code, heartbeat };
  }

  /** Never settles if the connection ends first. */
  request(...[name, params]: Request): Promise<Response> {
    return this.send(name, params);
  }

  /** Takes a whole frame that answers a request. */
  receive(frame: Buffer): void {
    if (frame.length !== BARE_RESPONSE_BYTES) return this.connection.received(frame);
    // A refusal ends after its code, where the library goes on to read a count.
    const padded = Buffer.concat([frame], BARE_RESPONSE_BYTES + 4);
    padded.writeUInt32BE(BARE_RESPONSE_BYTES);
    this.connection.received(padded);
  }

  private async send(name: keyof typeof REQUEST_CLASSES, params: object): Promise<Response> {
    const [file, className] = REQUEST_CLASSES[name];
    const fields = Object.entries(params).map(([key, value]) => [
      key,
      key === 'mechanism' ? value : asBytes(value),
    ]);
    const request = new (load(`requests/${file}`)[className])(Object.fromEntries(fields));
    try {
      return await this.connection.sendAndWait(request);
    } catch (error) {
      // A refusal that arrives before the write's callback is thrown as its bare code.
      if (typeof error === 'number') return { code: error };
      throw error;
    }
  }
}

/** The library writes a string's length in characters, but a buffer's in bytes. */
function asBytes(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(asBytes);
  return typeof value === 'string' ? Buffer.from(value) : value;
}
