import type { BackfillProgress, Notification, TableBackfill } from '../../backfill.js';
import type { Logger } from '../../../monitor/logger.js';
import type { BackfillPosition, BackfillRequest } from '../position.js';
import type { TableName } from '../schema/definitions.js';
import { tableId, tableKey } from '../server/sql.js';
import { Notices, type ScanStatus } from '../snapshot/notices.js';
import type { Step } from './job.js';
import { TableMatcher } from './table-matcher.js';

const NOTICE_INTERVAL_MS = 1000;

/** Of the tables that ended lately, over all connections. */
export class BackfillHistory {
  private static readonly MOST_TABLES = 1000;
  readonly tables: TableBackfill[] = [];

  add(table: TableBackfill): void {
    if (this.tables.push(table) > BackfillHistory.MOST_TABLES) this.tables.shift();
  }
}

/** The requests that are not finished, and the news of what becomes of them. No I/O. */
export class BackfillQueue {
  /** Of the table at the head. */
  estimatedRows: number | undefined;
  problem: string | undefined;
  /** Since they were last taken. */
  notifications: Notification[] = [];
  mustSave = false;
  private noticedAt = -Infinity;
  private readonly notices = new Map<string, Notices>();
  private readonly waiting = new WeakMap<readonly TableName[], TableBackfill[]>();

  constructor(
    /** A new object after each change. */
    public position: BackfillPosition | undefined,
    private readonly history: BackfillHistory,
    private readonly log: Logger,
  ) {}

  /** The request whose first table is to be read now. A pause does not hold up a blocking one. */
  get head(): BackfillRequest | undefined {
    const first = this.position?.requests[0];
    return this.position?.paused && first?.cause !== 'blocking' ? undefined : first;
  }

  get requests(): readonly BackfillRequest[] {
    return this.position?.requests ?? [];
  }

  has(digest: string): boolean {
    return this.requests.some((request) => request.digest === digest);
  }

  /** The request that added the table, if neither it nor the stream has sent any of its rows. */
  findUntouched(table: TableName): BackfillRequest | undefined {
    const key = tableKey(table);
    return this.requests.find(
      ({ cause, tables, current, rows, streamed }) =>
        cause === 'added' &&
        !streamed?.includes(key) &&
        current?.table !== key &&
        tables.some((each, at) => tableKey(each) === key && !(at === 0 && rows)),
    );
  }

  noteStreamed(table: TableName): void {
    const request = this.findUntouched(table);
    if (!request) return;
    this.replace(request, { ...request, streamed: [...(request.streamed ?? []), tableKey(table)] });
  }

  add(request: BackfillRequest): void {
    const { requests } = this;
    const blocking = requests.filter(({ cause }) => cause === 'blocking').length;
    const at = request.cause === 'blocking' ? blocking : requests.length;
    this.set(requests.toSpliced(at, 0, request));
    this.notifications.push(this.noticesOf(request).of('STARTED'));
    this.log.info('A backfill is queued.', { id: request.id, tables: request.tables.length });
  }

  /** With nothing to pause it does nothing, or a later request would wait for no clear reason. */
  setPaused(paused: boolean): void {
    if (!this.position || paused === (this.position.paused ?? false)) return;
    this.position = { requests: this.requests, ...(paused && { paused }) };
    for (const request of this.requests.filter(({ cause }) => cause !== 'blocking'))
      this.notifications.push(this.noticesOf(request).of(paused ? 'PAUSED' : 'RESUMED'));
    this.log.info(`Backfills are ${paused ? 'paused' : 'resumed'}.`);
  }

  /** The first snapshot stops only for tables that are named, as all its rows are owed. */
  stop(patterns: readonly string[] | undefined): void {
    const matcher = new TableMatcher();
    // All are matched first, so that a signal that is refused has stopped nothing.
    const matched = this.requests.map((request) => ({
      request,
      named: patterns?.flatMap((pattern) => matcher.find(pattern, request.tables)),
    }));
    for (const { request, named } of matched) {
      const { id, tables, cause, rows = 0 } = request;
      const stopped = new Set(named ?? (cause === 'first' ? [] : tables));
      if (stopped.size === 0) continue;
      for (const table of stopped) {
        const read = table === tables[0] ? rows : 0;
        this.history.add({ id, table: tableId(table), state: 'stopped', rows: read });
      }
      this.log.info('A backfill is stopped.', { id, tables: stopped.size });
      const rest = tables.filter((table) => !stopped.has(table));
      const details = { data_collections: [...stopped].map(tableId).join() };
      this.notifications.push(this.noticesOf(request).of('ABORTED', details));
      this.replace(request, withTables(request, rest));
    }
  }

  /** The old name stays too: an online schema change gives it to another table at once. */
  followRename(previous: TableName, { database, name }: TableName): void {
    for (const request of this.requests) {
      const keys = request.tables.map(tableKey);
      if (!keys.includes(tableKey(previous)) || keys.includes(tableKey({ database, name })))
        continue;
      const filters = request.filters?.map((filter) =>
        filter.tables.includes(tableId(previous))
          ? { ...filter, tables: [...filter.tables, tableId({ database, name })] }
          : filter,
      );
      const tables = [...request.tables, { database, name }];
      this.replace(request, { ...request, tables, filters });
    }
  }

  noteRows({ rows, cursor, endsTable, keys }: Extract<Step, { kind: 'rows' }>): void {
    const request = this.head!;
    this.replace(request, { ...request, current: cursor, rows: (request.rows ?? 0) + rows });
    this.problem = undefined;
    if (rows > 0 && performance.now() - this.noticedAt >= NOTICE_INTERVAL_MS) {
      this.noticedAt = performance.now();
      this.notifications.push(this.noticesOf(request).reading(request.tables[0]!, keys?.()));
    }
    if (endsTable) this.endTable();
  }

  endTable(status?: ScanStatus, problem?: string): void {
    const request = this.head!;
    const { id, tables, rows = 0 } = request;
    const table = tableId(tables[0]!);
    const hasFailed = request.hasFailed ?? (problem === undefined ? undefined : true);
    const state = problem === undefined ? 'done' : 'failed';
    this.history.add({ id, table, state, rows, estimatedRows: this.estimatedRows, problem });
    if (problem === undefined) this.log.info(`Backfilled ${table}.`, { id, rows });
    else this.log.error(`The backfill of ${table} failed: ${problem}`, { id, rows });
    const notices = this.noticesOf(request);
    this.notifications.push(notices.scanned(tables[0]!, rows, status));
    if (tables.length === 1)
      this.notifications.push(notices.of(hasFailed ? 'ABORTED' : 'COMPLETED'));
    this.replace(request, withTables({ ...request, hasFailed }, tables.slice(1)));
  }

  progress(): BackfillProgress {
    const unfinished = this.requests.map(({ id, tables, rows = 0 }, index) => {
      if (!this.waiting.has(tables)) {
        const state = 'waiting' as const;
        this.waiting.set(
          tables,
          tables.map((table) => ({ id, table: tableId(table), state, rows: 0 })),
        );
      }
      const all = this.waiting.get(tables)!;
      const { estimatedRows, problem } = this;
      const reading = index === 0 && { state: 'reading' as const, estimatedRows, problem };
      return all.with(0, { ...all[0]!, rows, ...reading });
    });
    const paused = this.position?.paused ?? false;
    return { paused, tables: this.history.tables.concat(...unfinished) };
  }

  private replace(request: BackfillRequest, by: BackfillRequest): void {
    const isOver = by.tables.length === 0;
    if (isOver) this.notices.delete(request.digest ?? request.id);
    this.mustSave ||= isOver;
    this.set(this.requests.flatMap((each) => (each !== request ? [each] : isOver ? [] : [by])));
  }

  private set(requests: readonly BackfillRequest[]): void {
    if (requests[0]?.tables[0] !== this.requests[0]?.tables[0]) {
      this.estimatedRows = this.problem = undefined;
      this.noticedAt = -Infinity;
    }
    this.position = requests.length > 0 ? { ...this.position, requests } : undefined;
  }

  private noticesOf(request: BackfillRequest): Notices {
    const key = request.digest ?? request.id;
    if (!this.notices.has(key)) this.notices.set(key, noticesOf(request));
    return this.notices.get(key)!;
  }
}

/** Debezium reports a blocking snapshot as an initial one. */
export function noticesOf({ id, cause, tables }: BackfillRequest): Notices {
  const isInitial = cause === 'first' || cause === 'blocking';
  return new Notices(id, isInitial ? 'Initial Snapshot' : 'Incremental Snapshot', tables);
}

export function withTables(
  request: BackfillRequest,
  tables: readonly TableName[],
): BackfillRequest {
  const isSameHead = tables[0] === request.tables[0];
  return { ...request, tables, ...(!isSameHead && { current: undefined, rows: undefined }) };
}
