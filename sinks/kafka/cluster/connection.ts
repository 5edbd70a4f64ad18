import { once } from 'node:events';
import net from 'node:net';
import { ByteWriter, FatalError, messageOf } from '../../../src/index.js';
import { PRODUCER } from '../protocol/error-codes.js';
import { authenticate, exchangeOf } from '../protocol/kafkajs.js';
import type {
  Apis,
  Exchange,
  ReplyOf,
  RequestOf,
  SaslLogin,
  Versions,
} from '../protocol/kafkajs.js';
import { writeInt16, writeInt32, writeString } from '../protocol/wire.js';

export interface Address {
  readonly host: string;
  readonly port: number;
}

export function nameOf({ host, port }: Address): string {
  return host.includes(':') ? `[${host}]:${port}` : `${host}:${port}`;
}

export interface ConnectionSettings {
  readonly clientId: string;
  readonly setupTimeoutMs: number;
  readonly requestTimeoutMs: number;
  readonly maxIdleMs: number;
  /** Absent for plain TCP. */
  readonly connectTls?: (address: Address) => net.Socket;
  readonly login?: (address: Address, signal: AbortSignal) => Promise<SaslLogin>;
}

interface PendingReply {
  readonly correlationId: number;
  resolve(payload: Buffer): void;
  reject(error: Error): void;
}

const CORRELATION_ID_OFFSET = 8;
const LARGEST_REPLY = 100 << 20;
const KEEP_ALIVE_MS = 60_000;
const PROTOCOL_HINT = `Check that ${PRODUCER}security.protocol is that of the listener.`;

/** One socket to one broker, which answers in order. Any fault ends it for good. */
export class Connection {
  versions: Versions = {};
  private readonly name: string;
  private readonly socket: net.Socket;
  private readonly pending: PendingReply[] = [];
  private readonly closing = new AbortController();
  private received: Buffer[] = [];
  /** Of the reply whose start has been received. */
  private missingBytes = 0;
  private correlationId = 0;
  private timer: NodeJS.Timeout | undefined;
  private failure: Error | undefined;
  private isReady = false;
  private lastReplyAt = 0;
  private renewAt = Infinity;
  private throttledUntil = 0;

  constructor(
    private readonly address: Address,
    private readonly settings: ConnectionSettings,
  ) {
    this.name = nameOf(address);
    this.socket = settings.connectTls?.(address) ?? net.connect(address);
    this.socket.setNoDelay(true).setKeepAlive(true, KEEP_ALIVE_MS);
    this.socket.on('data', (chunk: Buffer) => this.receive(chunk));
    this.socket.on('error', (error) => this.close(this.explain(error)));
    this.socket.on('end', () => this.fail('closed the connection'));
  }

  /** False also once a firewall may have forgotten it, or its SASL session is nearly over. */
  get isUsable(): boolean {
    if (!this.isReady || this.failure) return false;
    const now = performance.now();
    return now < this.renewAt && now - this.lastReplyAt < this.settings.maxIdleMs;
  }

  async open(): Promise<void> {
    try {
      const { apiVersions } = await this.call('apiVersions', {});
      this.versions = Object.fromEntries(apiVersions.map((api) => [api.apiKey, api]));
      if (this.settings.login) await this.logIn(await this.fetchLogin());
      this.isReady = true;
    } catch (error) {
      this.close();
      throw error;
    }
  }

  call<Api extends keyof Apis>(api: Api, request: RequestOf<Api>): Promise<ReplyOf<Api>> {
    return this.exchange(exchangeOf(api, request, this.versions));
  }

  /** Starts a request in an empty writer. */
  writeHeader(out: ByteWriter, apiKey: number, apiVersion: number): void {
    writeInt32(out, 0);
    writeInt16(out, apiKey);
    writeInt16(out, apiVersion);
    writeInt32(out, 0);
    writeString(out, this.settings.clientId);
  }

  /** The socket may read `request` until the reply comes, and for ever if none does. */
  send(request: ByteWriter): Promise<Buffer> {
    if (this.failure) return Promise.reject(this.failure);
    const correlationId = (this.correlationId = (this.correlationId + 1) | 0);
    request.view.setInt32(0, request.length - 4);
    request.view.setInt32(CORRELATION_ID_OFFSET, correlationId);
    return new Promise((resolve, reject) => {
      if (this.pending.push({ correlationId, resolve, reject }) === 1) this.watchForSilence();
      this.socket.write(request.buffer.subarray(0, request.length));
    });
  }

  /** A broker that enforces a quota reads nothing for this long, which is not a fault. */
  expectSilence(ms: number): void {
    this.throttledUntil = performance.now() + ms;
    this.watchForSilence();
  }

  close(reason = new Error(`The connection to Kafka at ${this.name} was closed.`)): void {
    this.failure ??= reason;
    clearTimeout(this.timer);
    this.closing.abort();
    this.socket.destroy();
    for (const reply of this.pending.splice(0)) reply.reject(this.failure);
  }

  private async exchange<Reply>({ request, response }: Exchange<Reply>): Promise<Reply> {
    const out = new ByteWriter();
    this.writeHeader(out, request.apiKey, request.apiVersion);
    out.bytes((await request.encode()).buffer);
    return response.decode(await this.send(out));
  }

  /** Credentials may come from a service, which is given as long as a broker would be. */
  private async fetchLogin(): Promise<SaslLogin> {
    const { login, setupTimeoutMs } = this.settings;
    const { signal } = this.closing;
    const giveUp = () => this.close(new Error(`No token came within ${setupTimeoutMs} ms.`));
    const timer = setTimeout(giveUp, setupTimeoutMs);
    const closed = once(signal, 'abort').then(() => Promise.reject(this.failure));
    return Promise.race([closed, login!(this.address, signal)]).finally(() => clearTimeout(timer));
  }

  private async logIn(login: SaslLogin): Promise<void> {
    try {
      const lifetimeMs = await authenticate(login, this.versions, (step) => this.exchange(step));
      if (lifetimeMs > 0) this.renewAt = performance.now() + lifetimeMs * 0.8;
    } catch (error) {
      // kafkajs reports a lost connection as a failed login.
      if (this.failure) throw this.failure;
      throw new FatalError(
        `Kafka at ${this.name} refused the ${login.mechanism} login: ${messageOf(error)}.`,
        `Check ${PRODUCER}sasl.jaas.config, sasl.mechanism and security.protocol.`,
      );
    }
  }

  private receive(chunk: Buffer): void {
    this.received.push(chunk);
    this.missingBytes -= chunk.length;
    if (this.missingBytes > 0) return this.watchForSilence();
    let bytes = this.received.length > 1 ? Buffer.concat(this.received) : chunk;
    while (bytes.length >= 4) {
      const end = 4 + bytes.readUInt32BE(0);
      if (end < 8 || end > LARGEST_REPLY) return this.fail('did not answer as Kafka does');
      if (bytes.length < end) break;
      if (bytes.readInt32BE(4) !== this.pending[0]?.correlationId) {
        return this.fail('answered out of turn');
      }
      this.pending.shift()!.resolve(bytes.subarray(8, end));
      bytes = bytes.subarray(end);
    }
    this.received = bytes.length > 0 ? [bytes] : [];
    this.missingBytes = bytes.length >= 4 ? 4 + bytes.readUInt32BE(0) - bytes.length : 0;
    this.lastReplyAt = performance.now();
    this.watchForSilence();
  }

  private watchForSilence(): void {
    clearTimeout(this.timer);
    if (this.pending.length === 0) return;
    const timeoutMs = this.isReady ? this.settings.requestTimeoutMs : this.settings.setupTimeoutMs;
    const throttleMs = Math.max(0, this.throttledUntil - performance.now());
    const giveUp = () => this.fail(`did not answer within ${timeoutMs} ms`);
    this.timer = setTimeout(giveUp, timeoutMs + throttleMs);
  }

  private fail(what: string): void {
    // A listener that wants TLS or a login hangs up on a client that offers none.
    const hint = this.correlationId <= 2 && !this.socket.connecting ? ` ${PROTOCOL_HINT}` : '';
    this.close(new Error(`Kafka at ${this.name} ${what}.${hint}`));
  }

  private explain(error: NodeJS.ErrnoException & { reason?: string }): Error {
    const isUntrusted = 'authorizationError' in this.socket && this.socket.authorizationError;
    if (!this.isReady && (isUntrusted || error.code?.startsWith('ERR_SSL_'))) {
      return new FatalError(
        `TLS with Kafka at ${this.name} failed: ${error.reason ?? error.message}.`,
        `Check ${PRODUCER}security.protocol, ssl.truststore.* and ssl.keystore.*, and that the broker's certificate names this host.`,
      );
    }
    const hint = !this.isReady && error.code === 'ECONNRESET' ? ` ${PROTOCOL_HINT}` : '';
    return new Error(`Cannot reach Kafka at ${this.name}: ${messageOf(error)}.${hint}`);
  }
}
