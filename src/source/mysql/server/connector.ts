import type { ConnectionOptions as DriverOptions, SslOptions } from 'mysql2';
import { FatalError, reasonOf } from '../../../errors.js';
import { readKeyStore, readTrustStore } from '../../../tls/stores.js';
import { ConnectionLost, isServerError, ServerError } from './errors.js';
import { openSocket } from './mysql2-internals.js';
import type { Address, ConnectionOptions } from './options.js';
import { Session } from './session.js';

const DAY_SECONDS = 86_400;
/** Also a locked account, an expired password, and 1524, which MySQL 8.4 gives some unknown users. */
const ACCESS_DENIED = [1045, 1130, 1524, 1698, 1862, 3118, 3955, 4151];
const TLS_DEMANDED = 3159;

/** Opens connections to one server. The signal closes all of them. */
export class Connector {
  /** For messages. */
  readonly address: string;
  /** A server that waits for a reader gives up after this, so it must outlast a sink's outage. */
  readonly writeTimeoutSeconds: number;
  private readonly host: string;
  private readonly port: number;
  private tls: SslOptions | undefined;

  private constructor(
    { host, port }: Address,
    readonly options: ConnectionOptions,
    readonly signal: AbortSignal,
  ) {
    this.host = host;
    this.port = port ?? options.port;
    this.address = `${host.includes(':') ? `[${host}]` : host}:${this.port}`;
    this.writeTimeoutSeconds = options.writeTimeoutSeconds || DAY_SECONDS;
  }

  /** Logs in once, which settles whether TLS is used. */
  static async reach(
    address: Address,
    options: ConnectionOptions,
    signal: AbortSignal,
  ): Promise<{ connector: Connector; session: Session }> {
    const connector = new Connector(address, options, signal);
    connector.tls = await tlsOptions(options);
    try {
      return { connector, session: await connector.openSession() };
    } catch (error) {
      if (driverCode(error) !== 'HANDSHAKE_NO_SSL_SUPPORT' || options.tlsMode !== 'preferred') {
        throw connector.explain(error);
      }
    }
    connector.tls = undefined;
    const session = await connector.openSession().catch((error: unknown) => {
      throw connector.explain(error);
    });
    return { connector, session };
  }

  get usesTls(): boolean {
    return this.tls !== undefined;
  }

  get driverOptions(): DriverOptions {
    const { user, password, connectTimeoutMs, allowPublicKeyRetrieval } = this.options;
    return {
      host: this.host,
      port: this.port,
      user,
      password,
      ssl: this.tls,
      allowPublicKeyRetrieval,
      charset: 'utf8mb4',
      connectTimeout: connectTimeoutMs,
      stream: () => openSocket(this.host, this.port),
      // A server could otherwise ask for any of our files.
      flags: ['-LOCAL_FILES'],
      maxAllowedPacket: this.options.mostEventBytes,
      maxPreparedStatements: 2,
      disableEval: true,
      connectAttributes: { program_name: 'tailrace' },
    };
  }

  async openSession(): Promise<Session> {
    const { initialStatements = [], queryTimeoutMs, connectTimeoutMs } = this.options;
    const asText: DriverOptions = { rowsAsArray: true, typeCast: (field) => field.string('utf8') };
    const session = new Session({ ...this.driverOptions, ...asText }, queryTimeoutMs, this.signal);
    try {
      for (const statement of initialStatements) await runInitial(session, statement);
      // Results come in each column's own character set, as they do in the binlog.
      await session.query(
        "SET NAMES utf8mb4, character_set_results = NULL, time_zone = '+00:00', " +
          "sql_mode = 'ALLOW_INVALID_DATES', " +
          'autocommit = 1, sql_quote_show_create = 1, sql_select_limit = 18446744073709551615, ' +
          `sql_big_selects = 1, wait_timeout = ${DAY_SECONDS}, ` +
          `net_write_timeout = ${this.writeTimeoutSeconds} ` +
          '/*!50708 , max_execution_time = 0 */ /*M! , max_statement_time = 0 */ ' +
          '/*!80030 , show_gipk_in_create_table_and_information_schema = 1 */',
        connectTimeoutMs,
      );
      return session;
    } catch (error) {
      session.close();
      throw error;
    }
  }

  private explain(error: unknown): unknown {
    const { user, tlsMode } = this.options;
    if (isServerError(error, ...ACCESS_DENIED)) {
      return new FatalError(
        `${this.address} does not let ${user} in: ${reasonOf(error.reason)}.`,
        'Check debezium.source.database.user and .password, in which quotes and a trailing space count, and the host and login plugin of the account.',
      );
    }
    if (isServerError(error, TLS_DEMANDED)) {
      return new FatalError(
        `${this.address} accepts only connections with TLS.`,
        'Remove debezium.source.database.ssl.mode, or set it to required.',
      );
    }
    if (!(error instanceof ConnectionLost)) return error;
    if (driverCode(error) === 'HANDSHAKE_NO_SSL_SUPPORT') {
      return new FatalError(
        `${this.address} does not offer TLS, which debezium.source.database.ssl.mode demands.`,
        'Give the server a certificate (ssl_cert and ssl_key in my.cnf), or use the mode preferred.',
      );
    }
    if (error.message.includes('allowPublicKeyRetrieval')) {
      return new FatalError(
        `${this.address} wants the password of ${user} encrypted, and the connection has no TLS.`,
        'Use TLS, or on a trusted network set debezium.source.database.allowPublicKeyRetrieval=true.',
      );
    }
    const isUntrusted = tlsMode.startsWith('verify') && /certificate|altnames/i.test(error.message);
    if (isUntrusted) {
      return new FatalError(
        `The certificate of ${this.address} is not trusted: ${error.message}.`,
        "Name its authority in debezium.source.database.ssl.truststore, and use the certificate's host name.",
      );
    }
    return new ConnectionLost(`${this.address}: ${error.message}`, { cause: error.cause });
  }
}

async function runInitial(session: Session, statement: string): Promise<void> {
  try {
    await session.query(statement);
  } catch (error) {
    if (!(error instanceof ServerError) || [...ACCESS_DENIED, TLS_DEMANDED].includes(error.errno))
      throw error;
    throw new FatalError(
      `The server refused a statement of debezium.source.database.initial.statements: ${error.reason}`,
    );
  }
}

function driverCode(error: unknown): string | undefined {
  return ((error as Error).cause as { code?: string } | undefined)?.code;
}

async function tlsOptions(options: ConnectionOptions): Promise<SslOptions | undefined> {
  const { tlsMode, trustStore, trustStorePassword, keyStore, keyStorePassword } = options;
  if (tlsMode === 'disabled') return undefined;
  const verifies = tlsMode.startsWith('verify');
  return {
    rejectUnauthorized: verifies,
    // Or Node would parse all the authorities that it knows, for nothing.
    ...(!verifies && { ca: [] }),
    verifyIdentity: tlsMode === 'verify-identity',
    ...(trustStore && (await readTrustStore(trustStore, trustStorePassword))),
    ...(keyStore && (await readKeyStore(keyStore, keyStorePassword))),
  };
}
