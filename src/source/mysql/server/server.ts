import { escape } from 'mysql2';
import { parseGtidSet, type GtidSet } from '../binlog/gtid-set.js';
import type { BinlogLocation, BinlogPosition } from '../position.js';
import type { ServerTraits } from '../schema/statement.js';
import type { Connector } from './connector.js';
import type { Session } from './session.js';
import { textLiteral } from './sql.js';

const FIRST_OFFSET = 4;

const VARIABLES = [
  'binlog_expire_logs_seconds',
  'binlog_format',
  'binlog_row_image',
  'binlog_rows_query_log_events',
  'binlog_annotate_row_events',
  'character_set_server',
  'collation_server',
  'expire_logs_days',
  'gtid_mode',
  'log_bin',
  'log_replica_updates',
  'log_slave_updates',
  'lower_case_table_names',
  'read_only',
  'server_id',
  'server_uuid',
  'sync_binlog',
  'version',
] as const;

/** Those that a server does not have are absent. */
type Variables = Readonly<Partial<Record<(typeof VARIABLES)[number], string>>>;

export interface BinlogFile {
  readonly file: string;
  readonly size: number;
}

export interface Charsets {
  /** The binlog names a character set by the id of a collation. */
  readonly byCollation: ReadonlyMap<number, string>;
  readonly bytesPerCharacter: ReadonlyMap<string, number>;
}

/** A server that we are logged in to, and what differs between flavours and versions. */
export class Server {
  readonly traits: ServerTraits;
  /** Tells it from its replicas. */
  readonly identity: string;
  readonly usesGtids: boolean;

  private constructor(
    readonly connector: Connector,
    readonly variables: Variables,
  ) {
    const { version = '', lower_case_table_names, character_set_server = '' } = variables;
    const [major = 0, minor = 0, patch = 0] = version.split(/\D/, 3).map(Number);
    this.traits = {
      flavour: /mariadb/i.test(version) ? 'mariadb' : 'mysql',
      version: major * 10_000 + minor * 100 + patch,
      lowerCaseTableNames: Number(lower_case_table_names) as 0 | 1 | 2,
      charset: canonicalCharset(character_set_server),
    };
    this.identity = variables.server_uuid ?? `server_id ${variables.server_id}`;
    this.usesGtids = this.isMariaDb || variables.gtid_mode === 'ON';
  }

  static async describe(connector: Connector, session: Session): Promise<Server> {
    const names = VARIABLES.map((name) => `'${name}'`).join();
    const rows = await session.query(`SHOW GLOBAL VARIABLES WHERE Variable_name IN (${names})`);
    return new Server(connector, Object.fromEntries(rows) as Variables);
  }

  get isMariaDb(): boolean {
    return this.traits.flavour === 'mariadb';
  }

  get binlogStatusSql(): string {
    const isRenamed = !this.isMariaDb && this.traits.version >= 80_200;
    return `SHOW ${isRenamed ? 'BINARY LOG' : 'MASTER'} STATUS`;
  }

  toString(): string {
    const { address, usesTls } = this.connector;
    const product = `${this.isMariaDb ? 'MariaDB' : 'MySQL'} ${this.variables.version?.split('-')[0]}`;
    return `${product} at ${address}, ${usesTls ? 'over TLS' : 'without TLS'}`;
  }

  /** Lends a session, so that none sits idle until the server or a firewall drops it. */
  async withSession<T>(use: (session: Session) => Promise<T>): Promise<T> {
    const session = await this.connector.openSession();
    try {
      return await use(session);
    } finally {
      session.close();
    }
  }

  /** Where the binlog ends. The GTIDs match the offset only while commits are held up. */
  async binlogEnd(session: Session): Promise<BinlogPosition> {
    const [row = []] = await session.query(this.binlogStatusSql);
    const location = { file: row[0] ?? '', offset: Number(row[1]) };
    return this.positionAt(session, location, row[4] ?? undefined);
  }

  /** MySQL cannot tell the GTIDs before an offset, so there the caller must know them. */
  async positionAt(session: Session, at: BinlogLocation, gtids?: string): Promise<BinlogPosition> {
    const sql = `SELECT BINLOG_GTID_POS(${textLiteral(at.file)}, ${at.offset})`;
    const known = this.isMariaDb ? await session.value(sql) : gtids;
    return {
      server: this.identity,
      ...at,
      gtids: this.gtidSet(known ?? '').toString(),
      byGtid: this.usesGtids,
    };
  }

  /** Those that the server had logged when it began the file. */
  async gtidsBefore(session: Session, file: string): Promise<GtidSet> {
    if (this.isMariaDb) {
      return this.gtidSet((await this.positionAt(session, { file, offset: FIRST_OFFSET })).gtids);
    }
    // This takes only a plain literal. The name is from the server's list, and the sql_mode ours.
    const events = await session.query(`SHOW BINLOG EVENTS IN ${escape(file)} LIMIT 2`);
    return this.gtidSet(events.find(([, , type]) => type === 'Previous_gtids')?.[5] ?? '');
  }

  gtidSet(text: string): GtidSet {
    return parseGtidSet(this.traits.flavour, text);
  }

  /** Oldest first. */
  async binlogFiles(session: Session): Promise<BinlogFile[]> {
    const rows = await session.query('SHOW BINARY LOGS');
    return rows.map(([file, size]) => ({ file: file!, size: Number(size) }));
  }

  async charsets(session: Session): Promise<Charsets> {
    const hasSharedNames = this.isMariaDb && this.traits.version >= 101_000;
    const view = hasSharedNames ? 'COLLATION_CHARACTER_SET_APPLICABILITY' : 'COLLATIONS';
    const collations = await session.query(
      `SELECT ID, CHARACTER_SET_NAME FROM information_schema.${view}`,
    );
    const sets = await session.query(
      'SELECT CHARACTER_SET_NAME, MAXLEN FROM information_schema.CHARACTER_SETS',
    );
    return {
      byCollation: new Map(collations.map(([id, name]) => [Number(id), canonicalCharset(name!)])),
      bytesPerCharacter: new Map(
        sets.map(([name, size]) => [canonicalCharset(name!), Number(size)]),
      ),
    };
  }
}

function canonicalCharset(name: string): string {
  return name === 'utf8' ? 'utf8mb3' : name;
}
