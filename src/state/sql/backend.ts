import { randomBytes } from 'node:crypto';
import { FatalError, reasonOf } from '../../errors.js';
import { STATE_TABLE } from '../own-tables.js';
import type { Backend, Claim, StateWrite, StoredState } from '../leased/backend.js';
import { Line } from '../leased/line.js';
import { pack, unpack } from '../leased/packing.js';
import type { StoreWarning } from '../store.js';
import type { JdbcLogin } from './options.js';
import { type Fault, faultOf, openSession, type SqlSession } from './session.js';
import { HEAD, setUpScript, statements, tableDefinitions } from './statements.js';

const PART_BYTES = 256 << 10;
/** Stands for the head until the first save is whole: schemas without one mean that it was lost. */
const FIRST_SAVE = Buffer.from('first save');
const NOBODY = '-';

type Row = readonly [name: string, schemasName: string, content: Buffer];

/** MySQL, MariaDB or PostgreSQL: a row for the lease, one for the head, and the schemas in parts. */
export class SqlBackend implements Backend {
  readonly location: string;
  private readonly leaseLine: Line<SqlSession>;
  private readonly stateLine: Line<SqlSession>;

  constructor(
    private readonly login: JdbcLogin,
    private readonly pipeline: string,
    readonly keys: string,
  ) {
    this.location = `the table ${login.url.database}.${STATE_TABLE} (pipeline ${pipeline})`;
    this.leaseLine = new Line((signal) => openSession(login, signal));
    this.stateLine = new Line((signal) => openSession(login, signal));
  }

  prepare(signal: AbortSignal): Promise<void> {
    return this.using(this.leaseLine, signal, async (session) => {
      await this.createTables(session);
      for (const probe of this.probes(session)) await probe();
    });
  }

  check(signal: AbortSignal): Promise<StoreWarning[]> {
    return this.using(this.leaseLine, signal, async (session) => {
      for (const create of await this.missingTables(session))
        await session.rehearse(create).catch(on('exists', undefined));
      // MySQL looks at the privileges before the table; in PostgreSQL, its creator has them all.
      for (const probe of this.probes(session)) await probe().catch(on('no-table', false));
      return [];
    });
  }

  readClaim(signal: AbortSignal): Promise<Claim | undefined> {
    return this.using(this.leaseLine, signal, async (session) => {
      const [row] = await session.rows(statements.readClaim, [this.pipeline]);
      return row && { owner: String(row[0]), beat: Number(row[1]), durationMs: Number(row[2]) };
    });
  }

  takeClaim(seen: Claim | undefined, next: Claim, signal: AbortSignal): Promise<boolean> {
    const { pipeline } = this;
    const claim = [next.owner, next.beat, next.durationMs];
    return this.using(this.leaseLine, signal, (session) =>
      seen
        ? session.change(statements.takeClaim, [...claim, pipeline, seen.owner, seen.beat])
        : session.change(statements.insertClaim, [pipeline, ...claim]).catch(on('exists', false)),
    );
  }

  updateClaim(owner: string, next: Claim, signal: AbortSignal): Promise<boolean> {
    const values = [next.owner, next.beat, next.durationMs, this.pipeline, owner];
    return this.using(this.leaseLine, signal, (session) =>
      session.change(statements.updateClaim, values),
    );
  }

  async read(signal: AbortSignal): Promise<StoredState> {
    const rows = (await this.using(this.stateLine, signal, (session) =>
      session.rows(statements.read, [this.pipeline]).catch(on('no-table', [])),
    )) as unknown as Row[];
    const [, schemasName, head] = rows.find(([name]) => name === HEAD) ?? [];
    if (!head) return { head: undefined, schemas: rows.length > 0 ? '' : undefined };
    if (head.equals(FIRST_SAVE)) return { head: undefined, schemas: undefined };
    const parts = rows.filter(([name]) => name === schemasName).map(([, , content]) => content);
    const schemas =
      parts.length > 0 ? await unpack(Buffer.concat(parts), this.location) : undefined;
    return { head: head.toString(), schemas };
  }

  async write(write: StateWrite, signal: AbortSignal): Promise<boolean> {
    const packed = write.schemas && (await pack(write.schemas.text));
    return this.using(this.stateLine, signal, (session) =>
      packed ? this.writeAll(session, write, packed) : this.setHead(session, write),
    );
  }

  async close(): Promise<void> {
    this.leaseLine.close();
    this.stateLine.close();
  }

  private async writeAll(session: SqlSession, write: StateWrite, packed: Buffer): Promise<boolean> {
    const owned = [this.pipeline, write.owner];
    const insert = (name: string, part: number, content: Buffer): Promise<boolean> =>
      session.change(statements.insert, [name, part, content, ...owned]);
    const earlier = (await session.rows(statements.names, [this.pipeline])).flat() as string[];
    if (!earlier.includes(HEAD) && !(await insert(HEAD, 0, FIRST_SAVE))) return false;
    // Never used twice, so that a statement which arrives late cannot touch the schemas in use.
    const name = `${write.checksum}-${randomBytes(8).toString('hex')}`;
    const size = Math.min(PART_BYTES, session.largestValue);
    for (let part = 0; part * size < packed.length; part++) {
      if (!(await insert(name, part, packed.subarray(part * size, (part + 1) * size))))
        return false;
    }
    if (!(await this.setHead(session, write, name))) return false;
    for (const outdated of earlier.filter((other) => other !== HEAD))
      await session.change(statements.remove, [this.pipeline, outdated, ...owned]);
    return true;
  }

  private setHead(session: SqlSession, write: StateWrite, newSchemas?: string): Promise<boolean> {
    const { pipeline } = this;
    const { owner, sequence, checksum } = write;
    const head = Buffer.from(write.head);
    if (head.length > session.largestValue) {
      throw new FatalError(
        `The position (${head.length} bytes) is too large for ${this.location}.`,
        "Raise that server's max_allowed_packet.",
      );
    }
    const changes = [head, owner, sequence, newSchemas ?? null];
    const values = [...changes, pipeline, owner, sequence, pipeline, owner];
    return newSchemas
      ? session.change(statements.replaceHead, values)
      : session.change(statements.moveHead, [...values, `${checksum}-%`]);
  }

  /** They find no row, but need every privilege, and a server that is not read-only. */
  private probes(session: SqlSession): (() => Promise<boolean>)[] {
    const owned = [this.pipeline, NOBODY];
    return [
      () => session.change(statements.insertNoClaim),
      () => session.change(statements.updateClaim, [NOBODY, 0, 0, ...owned]),
      () => session.change(statements.insert, [NOBODY, 0, FIRST_SAVE, ...owned]),
      () => this.setHead(session, { owner: NOBODY, sequence: 0, head: '', checksum: '' }),
      () => session.change(statements.remove, [this.pipeline, NOBODY, ...owned]),
    ];
  }

  private async createTables(session: SqlSession): Promise<void> {
    for (const create of await this.missingTables(session))
      await session.change(create).catch(on('exists', false));
  }

  /** Their definitions. Even IF NOT EXISTS needs the privilege, and would be logged. */
  private async missingTables(session: SqlSession): Promise<string[]> {
    const missing: string[] = [];
    for (const [table, create] of tableDefinitions(this.login.url.dialect)) {
      const rows = session.rows(`SELECT 1 FROM ${table} LIMIT 1`);
      if (!(await rows.catch(on('no-table', null)))) missing.push(create);
    }
    return missing;
  }

  private async using<T>(
    line: Line<SqlSession>,
    signal: AbortSignal,
    work: (session: SqlSession) => Promise<T>,
  ): Promise<T> {
    try {
      return await line.use(signal, (session) =>
        work(session).catch(async (error: unknown) => {
          // Dropped under us: the next attempt finds it empty, and the leader fills it again.
          if (faultOf(error) === 'no-table') await this.createTables(session);
          throw error;
        }),
      );
    } catch (cause) {
      const remedy = this.remedyFor(faultOf(cause));
      if (remedy === undefined) throw cause;
      const problem = `Cannot keep the state in ${this.location}: ${reasonOf(cause)}.`;
      throw new FatalError(problem, remedy, { cause });
    }
  }

  private remedyFor(fault: Fault | undefined): string | undefined {
    const { dialect, database } = this.login.url;
    const script = `In the database ${database}, have an administrator run: ${setUpScript(dialect)}`;
    if (fault === 'login') return `Check the ${this.keys} properties.`;
    if (fault === 'other-table') return `Its tables are not as Tailrace makes them. ${script}`;
    return fault === 'denied' ? script : undefined;
  }
}

function on<T>(fault: Fault, result: T): (error: unknown) => T {
  return (error) => {
    if (faultOf(error) === fault) return result;
    throw error;
  };
}
