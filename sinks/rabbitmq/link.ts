import type { ConnectionOptions } from 'node:tls';
import { type Channel, type ChannelModel, type ConfirmChannel, connect } from 'amqplib';
import {
  FatalError,
  type Logger,
  messageOf,
  readKeyStore,
  readTrustStore,
} from '../../src/index.js';
import { PREFIX, type RabbitMqOptions } from './options.js';

export const ACCESS_REFUSED = 403;
const NOT_FOUND = 404;

export const codeOf = (error: unknown): unknown => (error as { code?: unknown } | undefined)?.code;

export function addressOf({ uri, ...options }: RabbitMqOptions) {
  const tls = options.tls || uri?.tls;
  return {
    protocol: tls ? 'amqps' : 'amqp',
    hostname: options.host ?? (uri?.host || 'localhost'),
    port: options.port ?? (uri?.port || (tls ? 5671 : 5672)),
    username: options.username ?? (uri?.username || 'guest'),
    password: options.password ?? (uri?.password || 'guest'),
    // The library decodes it.
    vhost: encodeURIComponent(options.virtualHost ?? (uri?.virtualHost || '/')),
    heartbeat: options.heartbeat,
    frameMax: options.frameMax,
  };
}

async function tlsOptionsOf(options: RabbitMqOptions): Promise<ConnectionOptions> {
  const { trustStore, keyStore } = options;
  return {
    minVersion: options.tlsVersion,
    rejectUnauthorized: options.verifyCertificate,
    ...(!options.verifyHostname && { checkServerIdentity: () => undefined }),
    ...(trustStore && (await readTrustStore(trustStore, options.trustStorePassword))),
    ...(keyStore && (await readKeyStore(keyStore, options.keyStorePassword))),
  };
}

/**
 * A connection and the channel that publishes on it, which end together. Only heartbeats end a
 * silent one: what it had sent could otherwise still arrive, after its successor's newer records.
 */
export class Link {
  channel!: ConfirmChannel;
  failure: Error | undefined;
  private connection!: ChannelModel;
  private readonly socketEnd = new AbortController();

  async open(options: RabbitMqOptions, log: Logger): Promise<void> {
    const properties = options.clientProperties.map(({ parts, value }) => [parts[0], value]);
    const socketOptions = {
      ...(await tlsOptionsOf(options)),
      noDelay: true,
      timeout: options.connectTimeoutMs,
      signal: this.socketEnd.signal,
      clientProperties: { connection_name: 'tailrace', ...Object.fromEntries(properties) },
    };
    const fail = (error?: Error) => this.end(error ?? new Error('the connection was closed'));
    try {
      this.connection = await connect(addressOf(options), socketOptions);
      this.connection.on('error', fail).on('close', fail);
      this.connection.on('blocked', (reason) => log.warn(`RabbitMQ takes no records: ${reason}`));
      this.channel = await this.connection.createConfirmChannel();
      this.channel.on('error', fail);
    } catch (error) {
      fail(error as Error);
      throw explainLogin(error);
    }
  }

  /** Runs requests that may be refused on a channel of their own, since a refusal closes it. */
  async attempt(requests: (channel: Channel) => Promise<unknown>): Promise<void> {
    const channel = await this.connection.createChannel();
    await requests(channel.on('error', () => {}));
    await channel.close();
  }

  /** Whether a passive request finds what it names. */
  async finds(check: (channel: Channel) => Promise<unknown>): Promise<boolean> {
    try {
      await this.attempt(check);
    } catch (error) {
      if (codeOf(error) === NOT_FOUND) return false;
      // A user who may only publish finds out by publishing.
      if (codeOf(error) !== ACCESS_REFUSED) throw error;
    }
    return true;
  }

  end(error: Error): void {
    this.failure ??= error;
    this.socketEnd.abort();
  }
}

function explainLogin(error: unknown): unknown {
  const message = messageOf(error);
  if (message.includes('ACCESS-REFUSED')) {
    const remedy = `Check ${PREFIX}connection.username and connection.password.`;
    return new FatalError('RabbitMQ refused the user name or password.', remedy);
  }
  if (/Expected ConnectionOpenOk|NOT.ALLOWED/.test(message)) {
    return new Error('the virtual host is missing, down or not open to this user');
  }
  return error;
}
