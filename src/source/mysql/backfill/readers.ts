import { ConnectionLost, ServerError } from '../server/errors.js';
import { Server } from '../server/server.js';
import type { Session } from '../server/session.js';

/** Otherwise a long surrogate key is sorted by its start, but compared whole. */
const LONGEST_SORT_KEY = 1 << 20;

/** Read-only sessions on the server that the stream reads, kept from one chunk to the next. */
export class Readers {
  private readonly idle: Session[] = [];
  private readonly spent = new WeakSet<Session>();

  constructor(private readonly server: Server) {}

  /** The signal ends the work. */
  async use<T>(signal: AbortSignal, work: (session: Session) => Promise<T>): Promise<T> {
    const session = this.idle.pop() ?? (await this.open());
    const discard = (): void => this.discard(session);
    signal.addEventListener('abort', discard);
    try {
      signal.throwIfAborted();
      return await work(session);
    } catch (error) {
      if (!(error instanceof ServerError)) discard();
      throw error;
    } finally {
      signal.removeEventListener('abort', discard);
      if (!this.spent.has(session)) this.idle.push(session);
    }
  }

  /** For a session whose result will not be read to its end. */
  discard(session: Session): void {
    this.spent.add(session);
    session.close();
  }

  closeIdle(): void {
    for (const session of this.idle.splice(0)) session.close();
  }

  /** After a failover, the same address may lead to another server than the stream still reads. */
  async assertSameServer(session: Session): Promise<void> {
    const { connector, identity } = this.server;
    if ((await Server.describe(connector, session)).identity === identity) return;
    throw new ConnectionLost(`${connector.address} now leads to another server than the stream's`);
  }

  private async open(): Promise<Session> {
    const session = await this.server.connector.openSession();
    try {
      await this.assertSameServer(session);
      await session.query('SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED, READ ONLY');
      // A condition that is pushed down to an index would skip the locks that `awaitCommits` wants.
      await session.query(
        `SET max_sort_length = ${LONGEST_SORT_KEY}, optimizer_switch = 'index_condition_pushdown=off'`,
      );
      return session;
    } catch (error) {
      session.close();
      throw error;
    }
  }
}
