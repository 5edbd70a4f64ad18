// One reading of the binlog around a move, which keeps only what the move depends on.
import type { GtidSet } from '../binlog/gtid-set.js';
import type { TableMap } from '../binlog/table-map.js';
import type { Transaction } from '../binlog/transactions.js';
import type { BinlogLocation, BinlogPosition } from '../position.js';
import { tableId } from '../server/sql.js';
import { endOf, FIRST_OFFSET, timeOf, type Binlog } from './binlog.js';
import { outlineDdl, type Ddl } from './ddl.js';
import type { Anchor } from './past-schemas.js';
import type { Step } from './steps.js';
import { Tally } from './tally.js';

export interface KnownTables extends Anchor {
  readonly kind: 'anchor';
}

/** A run of transactions with rows under one table map. */
export interface Rows {
  readonly kind: 'rows';
  readonly map: TableMap;
  readonly start: BinlogLocation;
  end: BinlogLocation;
  /** Capture has been through the first of them before. */
  readonly isRepeat: boolean;
}

export type Mark = Ddl | KnownTables | Rows;

export interface Obstacle {
  readonly what: string;
  readonly start: BinlogLocation;
  readonly end: BinlogLocation;
}

interface SurveyRequest {
  /** It is read from the start of this file. */
  readonly file: string;
  readonly end: BinlogLocation;
  readonly target: BinlogPosition;
  /** Undefined if there is none, or if it is not in this binlog. */
  readonly saved: BinlogPosition | undefined;
  /** Oldest first; none is after `end`. */
  readonly anchors: Iterable<Anchor>;
}

type Prepared = NonNullable<BinlogPosition['prepared']>[number];

export class Survey {
  /** In the order of the binlog, on either side of the target. */
  before: Mark[] = [];
  after: Mark[] = [];
  readonly repeated = new Tally();
  readonly skipped = new Tally();
  readonly ahead = new Tally();
  /** The XA transactions that are undecided at the target. */
  prepared: Prepared[] | undefined;
  /** The first thing after the target that capture stops at. */
  fault: Obstacle | undefined;
  /** The last XA commit after the target whose rows were not found. */
  orphan: Obstacle | undefined;
  private readonly undecided = new Map<string, Prepared & { maps: readonly TableMap[] }>();
  private readonly lastRows = new Map<string, Rows>();
  private readonly anchors: { mark: KnownTables; follows: (step: Transaction) => boolean }[];
  private anchorsPassed = 0;
  private readonly misplaced = new Set<Mark>();
  private readonly isBeforeTarget: (transaction: Transaction) => boolean;
  private readonly isDelivered: (transaction: Transaction) => boolean;

  private constructor(
    private readonly binlog: Binlog,
    private readonly request: SurveyRequest,
    private readonly gtids: GtidSet,
  ) {
    const { server } = binlog;
    const { file, target, saved, anchors } = request;
    const isInReach = ({ position }: Anchor): boolean =>
      binlog.goesByGtid(position)
        ? gtids.minus(server.gtidSet(position.gtids)) === ''
        : position.server === server.identity &&
          binlog.indexOf(position.file) >= binlog.indexOf(file);
    this.anchors = [...anchors].filter(isInReach).map((anchor) => ({
      mark: { kind: 'anchor', ...anchor },
      follows: binlog.precedes(anchor.position),
    }));
    this.isBeforeTarget = binlog.precedes(target);
    this.isDelivered = saved ? binlog.precedes(saved) : () => false;
    for (const earlier of saved?.server === server.identity ? (saved.prepared ?? []) : []) {
      const index = binlog.indexOf(earlier.file);
      if (index >= 0 && index < binlog.indexOf(file))
        this.undecided.set(earlier.xid, { ...earlier, maps: [] });
    }
  }

  static async take(binlog: Binlog, request: SurveyRequest): Promise<Survey> {
    const { file, end } = request;
    const survey = new Survey(binlog, request, await binlog.gtidsBefore(file));
    await binlog.walk({ file, offset: FIRST_OFFSET }, end, (step) => survey.add(step));
    survey.passAnchors(undefined);
    survey.passTarget();
    const isSound = (mark: Mark): boolean => !survey.misplaced.has(mark);
    survey.before = survey.before.filter(isSound);
    survey.after = survey.after.filter(isSound);
    return survey;
  }

  private get marks(): Mark[] {
    return this.prepared ? this.after : this.before;
  }

  private add(step: Step): undefined {
    const { transaction, truncated, fault } = step;
    this.passAnchors(transaction);
    if (!this.isBeforeTarget(transaction)) this.passTarget();
    const { filter } = this.binlog.context;
    const ddl = step.ddl.map((query) => this.addDdl(query, transaction));
    const redefined = ddl.flatMap(({ tables }) => tables).filter((table) => filter.captures(table));
    const maps = this.committedBy(step);
    if (this.prepared) for (const map of maps) this.addRows(map, transaction);
    if (this.prepared && fault) this.fault ??= obstacle(fault, transaction);

    const emptied = truncated && filter.captures(truncated) ? [truncated] : [];
    const tables = [...redefined, ...maps, ...emptied].map(tableId);
    if (tables.length > 0 || fault)
      this.tallyOf(transaction)?.add(timeOf(transaction), tables, redefined.length > 0);
    if (transaction.opening?.gtid) this.gtids.add(transaction.opening.gtid);
  }

  private passAnchors(next: Transaction | undefined): void {
    for (let anchor; (anchor = this.anchors[this.anchorsPassed]); this.anchorsPassed++) {
      if (next && anchor.follows(next)) return;
      this.marks.push(anchor.mark);
    }
  }

  private passTarget(): void {
    this.prepared ??= [...this.undecided.values()].map(({ xid, file, offset }) => ({
      xid,
      file,
      offset,
    }));
  }

  private addDdl(query: Ddl['query'], transaction: Transaction): Ddl {
    const { identity: server, traits } = this.binlog.server;
    const { file, offset, opening } = transaction;
    const byGtid = opening?.gtid !== undefined;
    const ddl = outlineDdl(
      query,
      { server, file, offset, gtids: this.gtids.toString(), byGtid },
      traits,
    );
    this.marks.push(ddl);
    for (const table of ddl.tables) this.lastRows.delete(tableId(table));
    // Another server may have logged the same transactions in another order.
    for (const [index, { mark, follows }] of this.anchors.entries())
      if (follows(transaction) !== index >= this.anchorsPassed) this.misplaced.add(mark);
    return ddl;
  }

  /** The rows of an XA transaction count where it commits. */
  private committedBy({ transaction, maps }: Step): readonly TableMap[] {
    const { outcome, xid = '', file, offset } = transaction;
    if (outcome === 'commit') return maps;
    const prepared = this.undecided.get(xid);
    if (outcome === 'xa-prepare') this.undecided.set(xid, { xid, file, offset, maps });
    else this.undecided.delete(xid);
    if (outcome !== 'xa-commit') return [];
    if (!prepared && this.prepared)
      this.orphan = obstacle(`the XA transaction ${xid}`, transaction);
    return prepared?.maps ?? [];
  }

  private addRows(map: TableMap, transaction: Transaction): void {
    const last = this.lastRows.get(tableId(map));
    const end = endOf(transaction);
    if (last?.map === map) {
      last.end = end;
      return;
    }
    const start = { file: transaction.file, offset: transaction.offset };
    const rows: Rows = { kind: 'rows', map, start, end, isRepeat: this.isDelivered(transaction) };
    this.lastRows.set(tableId(map), rows);
    this.after.push(rows);
  }

  private tallyOf(transaction: Transaction): Tally | undefined {
    const { saved } = this.request;
    if (!saved) return this.prepared && this.ahead;
    const isDelivered = this.isDelivered(transaction);
    if (!this.prepared) return isDelivered ? undefined : this.skipped;
    return isDelivered || isPartOf(transaction, saved) ? this.repeated : undefined;
  }
}

function isPartOf({ file, offset, opening }: Transaction, { partial }: BinlogPosition): boolean {
  if (partial?.gtid) return partial.gtid === opening?.gtid?.text;
  return partial?.file === file && partial.offset === offset;
}

function obstacle(what: string, transaction: Transaction): Obstacle {
  const { file, offset } = transaction;
  return { what, start: { file, offset }, end: endOf(transaction) };
}
