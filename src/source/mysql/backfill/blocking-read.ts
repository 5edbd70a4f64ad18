import type { BackfillRequest } from '../position.js';
import type { RecordOutput } from '../records/row-emitter.js';
import type { TableName } from '../schema/definitions.js';
import { isServerError } from '../server/errors.js';
import { learnTable, NO_SUCH_TABLE } from '../server/learn.js';
import type { Session } from '../server/session.js';
import { quoteTable, tableKey } from '../server/sql.js';
import { changedByDdl, ReadView } from '../snapshot/read-view.js';
import { RowReader } from '../snapshot/row-reader.js';
import { looseName, type Job, type Step } from './job.js';
import { runOf, selectionOf } from './requests.js';
import { needsLocks, Window, type Surroundings } from './window.js';

const NOT_ALLOWED = 1142;
const ATTEMPTS = 20;
/** Each of these passes over the tables. */
const ATTEMPTS_WITH_LOCKS = 2;

/**
 * Whole tables under one view, while the stream waits. A view is exactly that of the stream's
 * position if its window closes with no change to the tables. Where they are too busy for that, the
 * stream stops before the view opens, and afterwards repeats the few changes in between.
 */
export class BlockingRead implements Job {
  readonly isSpoiled = false;
  private readonly names: ReadonlySet<string>;
  private window: Window<ReadView> | undefined;
  private view: ReadView | undefined;
  private hasChanged = false;
  private attemptsLeft: number;
  private tablesDone = 0;

  constructor(
    private readonly around: Surroundings,
    private readonly request: BackfillRequest,
    private readonly tables: readonly TableName[],
  ) {
    this.names = new Set(tables.map(looseName));
    this.attemptsLeft = needsLocks(around) ? ATTEMPTS_WITH_LOCKS : ATTEMPTS;
  }

  step(): Step | undefined {
    if (this.window && !this.window.isClosed) return undefined;
    if (this.window && !this.hasChanged) return { kind: 'ready' };
    this.abandon();
    this.hasChanged = false;
    this.window = new Window(this.around, (session, window) => this.openView(session, window));
    return this.attemptsLeft-- > 0 ? undefined : { kind: 'ready' };
  }

  /** Once it is ready. Each step follows the records that it is about. */
  async *read(out: RecordOutput): AsyncGenerator<Step> {
    const { context, catalog, boundary } = this.around;
    const { request } = this;
    await this.window!.whenRead;
    const view = this.window!.result;
    const existing = new Set(view.tables.map(tableKey));
    const missing = this.tables.findIndex((table) => !existing.has(tableKey(table)));
    if (missing === 0) {
      // Throws for a table that is only hidden from the account.
      const table = this.tables[0]!;
      if (await learnTable(context.server, view.session, table)) throw changedByDdl(table);
      return yield { kind: 'gone' };
    }
    const reader = new RowReader(context, view, {
      tables: missing < 0 ? this.tables : this.tables.slice(0, missing),
      cursor: request.current,
      hasSentRows: request.current !== undefined,
      at: boundary,
      known: catalog,
      selectionOf: (table) => selectionOf(request, table, context),
      run: runOf(request),
      marker: request.cause === 'blocking' ? undefined : 'incremental',
    });
    for await (const { records, cursor, endsTable } of reader.read()) {
      out.records.push(...records);
      if (endsTable) this.tablesDone++;
      yield { kind: 'rows', rows: records.length, cursor, endsTable };
    }
  }

  /** Whether `read` goes on with this table. */
  isNext(table: TableName): boolean {
    return table === this.tables[this.tablesDone];
  }

  rowsOf(table: TableName): undefined {
    this.disturb(table);
    return undefined;
  }

  disturb(table: TableName | undefined): void {
    if (!table || this.names.has(looseName(table))) this.hasChanged = true;
  }

  abandon(): void {
    this.window?.abandon();
    this.view?.close();
  }

  private async openView(session: Session, window: Window<ReadView>): Promise<ReadView> {
    const { context, readers } = this.around;
    for (const table of window.locks ? this.tables : this.tables.slice(0, 1)) {
      await window
        .guard(session, `${quoteTable(table)} WHERE TRUE`, '*')
        .catch((error: unknown) => {
          // That it is gone or forbidden shows when its turn comes.
          if (!isServerError(error, ...NO_SUCH_TABLE, NOT_ALLOWED)) throw error;
        });
    }
    const only = this.tables.length === 1 ? this.tables[0] : undefined;
    const view = await ReadView.prepare(context, only);
    if (window.signal.aborted) view.close();
    else this.view = view;
    await readers.assertSameServer(view.session);
    await view.begin();
    return view;
  }
}
