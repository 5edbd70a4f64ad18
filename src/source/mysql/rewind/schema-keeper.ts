import { messageOf } from '../../../errors.js';
import type { Transaction } from '../binlog/transactions.js';
import type { CaptureContext } from '../context.js';
import type { BinlogPosition } from '../position.js';
import type { CatalogState } from '../schema/catalog.js';
import type { Session } from '../server/session.js';
import { PastSchemas } from './past-schemas.js';

/** Keeps a stream's past schemas for as long as the server has the binlog that they belong to. */
export class SchemaKeeper {
  private readonly past: PastSchemas;
  private prunedIn: string | undefined;
  private isPruning = false;

  constructor(
    private readonly context: CaptureContext,
    saved: CatalogState,
  ) {
    this.past = new PastSchemas(saved);
  }

  /** The transaction, which follows `gtids`, changed the tables. */
  noteChange(
    { file, offset, opening, changes }: Transaction,
    gtids: string,
    before: CatalogState,
    after: CatalogState,
  ): void {
    const { identity: server } = this.context.server;
    const at = { server, file, offset, gtids, byGtid: opening?.gtid !== undefined };
    if (changes?.every(({ map }) => map)) this.noteLearned(at, after);
    else this.past.noteChange(at, before);
  }

  /** `tables` has a definition that did not come from DDL. */
  noteLearned(at: BinlogPosition, tables: CatalogState): void {
    this.past.startEpoch(at, tables);
  }

  /** What to save with a position in this file. */
  withPast(tables: CatalogState, file: string): CatalogState {
    // A server purges when it starts a new file.
    if (file !== this.prunedIn && !this.isPruning) void this.prune(file);
    return this.past.addTo(tables);
  }

  private async prune(file: string): Promise<void> {
    const { server, log } = this.context;
    const { starts } = this.past;
    this.prunedIn = file;
    if (starts.every((start) => start.file === file)) return;
    this.isPruning = true;
    try {
      const purged = await server.withSession((session) => this.lastPurged(session, starts));
      if (purged) this.past.forgetThrough(purged);
    } catch (error) {
      log.debug(`Past schemas are not pruned until the next binlog file: ${messageOf(error)}`);
    } finally {
      this.isPruning = false;
    }
  }

  private async lastPurged(
    session: Session,
    starts: readonly BinlogPosition[],
  ): Promise<BinlogPosition | undefined> {
    const { server } = this.context;
    const files = new Set((await server.binlogFiles(session)).map(({ file }) => file));
    const [oldest = ''] = files;
    const isForeign = (start: BinlogPosition): boolean => start.server !== server.identity;
    const purged = starts.some(isForeign) ? await server.gtidsBefore(session, oldest) : undefined;
    return starts.findLast((start) =>
      isForeign(start)
        ? !start.byGtid || purged!.minus(server.gtidSet(start.gtids)) !== ''
        : !files.has(start.file),
    );
  }
}
