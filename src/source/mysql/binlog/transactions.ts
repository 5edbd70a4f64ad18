// Groups events into transactions. None is delivered before its end has been seen, because the
// server also logs work that it then rolls back.
import { FatalError } from '../../../errors.js';
import { isStoreTable } from '../../../state/own-tables.js';
import { describeLocation, type BinlogLocation } from '../position.js';
import type { TableName } from '../schema/definitions.js';
import { classify, type Classification, type ServerTraits } from '../schema/statement.js';
import { SKIP_TRANSACTION } from '../server/remedies.js';
import type { Charsets } from '../server/server.js';
import { tableId } from '../server/sql.js';
import {
  damaged,
  EventType,
  flagsOf,
  IGNORABLE_FLAG,
  leadingNumberOf,
  type BinlogEvent,
} from './event.js';
import { parseOpening, type Opening } from './gtid-event.js';
import { isBegin, parseQuery, threadOf, type Query } from './query-event.js';
import { rowsEventKind } from './rows-event.js';
import { TableMaps, type TableMap } from './table-map.js';
import { TemporaryTables } from './temporary-tables.js';

export interface RowsChange {
  readonly event: BinlogEvent;
  /** The event's place in its transaction, from 1. */
  readonly ordinal: number;
  readonly map: TableMap;
  /** The event with the statement's text, if the server logs that. */
  readonly annotation: BinlogEvent | undefined;
}

export interface StatementChange {
  readonly event: BinlogEvent;
  readonly ordinal: number;
  readonly map: undefined;
  readonly query: Query;
  readonly meaning: Extract<Classification, { kind: 'ddl' | 'truncate' | 'write' }>;
}

export type Change = RowsChange | StatementChange;

export interface Transaction extends BinlogLocation {
  readonly opening: Opening | undefined;
  readonly first: BinlogEvent;
  /** False for a statement that stands alone, as DDL does. */
  hasBegun: boolean;
  thread: number | null;
  endOffset: number;
  /** Undefined if they were too many to hold; they must then be read again. */
  changes: Change[] | undefined;
  heldBytes: number;
  /** Ranges of ordinals that were rolled back. */
  undone: [from: number, to: number][] | undefined;
  outcome: 'commit' | 'xa-prepare' | 'xa-commit' | 'xa-rollback';
  xid: string | undefined;
  /** The server's number for it, from its commit event. */
  number: number | undefined;
  /** The ordinal of its last event with captured rows. */
  lastRows: number;
  /** It wrote to the tables of a state store. */
  savesState: boolean;
}

export interface GroupingRules {
  readonly traits: ServerTraits;
  readonly charsets: Charsets;
  readonly captures: (table: TableName) => boolean;
}

export const MOST_HELD_BYTES = 16 << 20;
/** What a held change costs beside its bytes. */
const CHANGE_OVERHEAD = 200;

/** Bookkeeping, and the context of statements: none changes a row by itself. */
const HARMLESS_TYPES = new Set([3, 4, 5, 9, 11, 13, 14, 17, 28, 35, 36, 37, 161, 163, 164]);

/** Managed services write to these as statements, whatever `binlog_format` says. */
const HOUSEKEEPING = /^mysql\.(?:rds_|ha_health_check$)/;

export class TransactionGrouper {
  /** The transaction whose end has not come yet. */
  open: Transaction | undefined;
  private readonly maps: TableMaps;
  private readonly temporaries: TemporaryTables;
  private readonly savepoints = new Map<string, number>();
  private ordinal = 0;
  private annotation: BinlogEvent | undefined;

  constructor(
    private readonly rules: GroupingRules,
    private readonly mostHeldBytes = MOST_HELD_BYTES,
  ) {
    this.maps = new TableMaps(rules.captures);
    this.temporaries = new TemporaryTables(rules.traits);
  }

  /** Returns the transaction that this event ends, if it ends one. */
  add(event: BinlogEvent): Transaction | undefined {
    this.ordinal++;
    try {
      const ended = this.interpret(event);
      if (this.open?.changes?.length) this.weigh(this.open, event);
      return ended;
    } catch (error) {
      throw damaged(event, error);
    }
  }

  private interpret(event: BinlogEvent): Transaction | undefined {
    switch (event.type) {
      case EventType.gtid:
      case EventType.anonymousGtid:
      case EventType.taggedGtid:
      case EventType.mariaDbGtid:
        if (this.open) throw new Error('it starts a transaction inside another');
        this.start(event, parseOpening(event));
        return undefined;
      case EventType.query:
      case EventType.mariaDbCompressedQuery:
      case EventType.executeLoadQuery:
        return this.addQuery(event, this.open ?? this.start(event, undefined));
      case EventType.tableMap:
        this.maps.update(event);
        return undefined;
      case EventType.xid:
        if (this.open) this.open.number = leadingNumberOf(event);
        return this.end(event, 'commit');
      case EventType.xaPrepare:
        return this.end(event, event.buffer[event.start] ? 'commit' : 'xa-prepare');
      case EventType.rowsQuery:
      case EventType.mariaDbAnnotateRows:
        this.annotation = event;
        return undefined;
      case EventType.formatDescription:
        // No transaction spans two files: this one was cut off by a crash, and never committed.
        this.open = undefined;
        return undefined;
      default:
        if (rowsEventKind(event.type)) this.addRows(event);
        else if (!HARMLESS_TYPES.has(event.type)) refuseUnlessIgnorable(event);
        return undefined;
    }
  }

  private start(first: BinlogEvent, opening: Opening | undefined): Transaction {
    this.ordinal = 1;
    this.annotation = undefined;
    if (this.savepoints.size > 0) this.savepoints.clear();
    this.maps.prune();
    return (this.open = {
      file: first.file,
      offset: first.offset,
      opening,
      first,
      hasBegun: opening?.impliesBegin ?? false,
      thread: null,
      endOffset: first.endOffset,
      changes: [],
      heldBytes: 0,
      undone: undefined,
      outcome: 'commit',
      xid: undefined,
      number: undefined,
      lastRows: 0,
      savesState: false,
    });
  }

  private end(event: BinlogEvent, outcome: Transaction['outcome']): Transaction {
    const transaction = this.open;
    if (!transaction) throw new Error('it ends a transaction that never began');
    transaction.outcome = outcome;
    transaction.endOffset = event.endOffset;
    this.open = undefined;
    return transaction;
  }

  private addRows(event: BinlogEvent): void {
    const map = this.maps.of(event);
    if (!map || !this.open) throw new Error('its rows belong to no table or no transaction');
    const { ordinal, annotation } = this;
    if (!map.isCaptured) return void (this.open.savesState ||= isStoreTable(map.name));
    this.open.changes?.push({ event, ordinal, map, annotation });
    this.open.lastRows = ordinal;
  }

  private addQuery(event: BinlogEvent, transaction: Transaction): Transaction | undefined {
    if (isBegin(event)) return begin(transaction, event);
    const { traits, charsets } = this.rules;
    const query = parseQuery(event, charsets.byCollation, traits, transaction.hasBegun);
    const isVoid = query.isTentative || this.temporaries.absorb(event, query);
    const meaning: Classification = isVoid ? { kind: 'other' } : classify(query, traits);
    const { ordinal } = this;
    switch (meaning.kind) {
      case 'begin':
      case 'xa-start':
        return begin(transaction, event);
      case 'rollback':
        (transaction.undone ??= []).push([0, ordinal]);
        return this.end(event, 'commit');
      case 'commit':
        return this.end(event, 'commit');
      case 'savepoint':
        this.savepoints.set(meaning.name, ordinal);
        return undefined;
      case 'rollback-to':
        // A savepoint that was set before anything had been logged is not logged itself.
        (transaction.undone ??= []).push([this.savepoints.get(meaning.name) ?? 0, ordinal]);
        return undefined;
      case 'xa-end':
        transaction.xid = meaning.xid;
        return undefined;
      case 'xa-commit':
      case 'xa-rollback':
        transaction.xid = meaning.xid;
        return this.end(event, meaning.onePhase ? 'commit' : meaning.kind);
      case 'ddl':
      case 'truncate':
      case 'write':
        if (meaning.kind !== 'write' || this.mayChangeCaptured(event, meaning.tables)) {
          transaction.changes?.push({ event, ordinal, map: undefined, query, meaning });
        }
        break;
      case 'other':
    }
    return transaction.hasBegun ? undefined : this.end(event, 'commit');
  }

  private mayChangeCaptured(event: BinlogEvent, tables: readonly TableName[] | undefined): boolean {
    const matters = (table: TableName): boolean =>
      this.rules.captures(table) &&
      !HOUSEKEEPING.test(tableId(table)) &&
      !this.temporaries.has(event, table);
    return tables?.some(matters) ?? true;
  }

  /** Events that are not held count too: they share their buffers with those that are. */
  private weigh(transaction: Transaction, event: BinlogEvent): void {
    transaction.heldBytes += event.end - event.start + CHANGE_OVERHEAD;
    if (transaction.heldBytes > this.mostHeldBytes) transaction.changes = undefined;
  }
}

function begin(transaction: Transaction, event: BinlogEvent): undefined {
  transaction.hasBegun = true;
  transaction.thread = threadOf(event);
  return undefined;
}

function refuseUnlessIgnorable(event: BinlogEvent): void {
  if (event.type === EventType.incident) {
    throw new FatalError(
      `The server logged an incident at ${describeLocation(event)}: it made changes that are not in its binlog.`,
      `The server's error log may say which. To go on, ${SKIP_TRANSACTION}`,
    );
  }
  if (flagsOf(event) & IGNORABLE_FLAG) return;
  throw new FatalError(
    `The binlog has an event of the unknown type ${event.type} at ${describeLocation(event)}, which may hold changes.`,
    'Turn off the server feature that writes it, or use a release of Tailrace that knows it.',
  );
}
