import { setImmediate } from 'node:timers/promises';
import { objectList } from '../../../object-list.js';
import { Backfill, type BackfillLinks } from '../backfill/backfill.js';
import { EventStream } from '../binlog/event-stream.js';
import { EventType } from '../binlog/event.js';
import { PreparedTransactions } from '../binlog/prepared-transactions.js';
import { changesAt } from '../binlog/rereading.js';
import {
  TransactionGrouper,
  type GroupingRules,
  type Transaction,
} from '../binlog/transactions.js';
import type { CaptureContext } from '../context.js';
import type { BinlogPosition, MysqlCheckpoint } from '../position.js';
import { readClock } from '../records/envelope.js';
import { heartbeatRecord } from '../records/side-records.js';
import { SchemaKeeper } from '../rewind/schema-keeper.js';
import { Catalog, type CatalogState } from '../schema/catalog.js';
import { ConnectionLost, PositionGone } from '../server/errors.js';
import { dropSentRows } from '../takeover/sent-rows.js';
import { BATCH_PINNED_BYTES, BATCH_RECORDS, type MysqlBatch } from './batch.js';
import { Boundary, type Target } from './boundary.js';
import { ChangeDecoder } from './change-decoder.js';
import { Heartbeat } from './heartbeat.js';
import { microsOf } from './provenance.js';

const NOTHING_DONE = { eventsDone: 0 };

interface StreamRequest {
  readonly from: MysqlCheckpoint;
  /** Ends once this is reached. */
  readonly target: Target | undefined;
  /** Multiplies the time that the server gets to find our position. */
  readonly patience: number;
  /** The server has found it. */
  readonly onFlowing: () => void;
  readonly links: BackfillLinks;
}

/** The binlog as batches of records, over one connection. */
export class ChangeStream {
  private readonly rules: GroupingRules;
  private readonly catalog: Catalog;
  private readonly grouper: TransactionGrouper;
  private readonly decoder: ChangeDecoder;
  private readonly prepared: PreparedTransactions;
  private readonly boundary: Boundary;
  private readonly backfill: Backfill;
  private readonly keeper: SchemaKeeper;
  /** As of the boundary. */
  private schemas: CatalogState;
  private checkpoint: MysqlCheckpoint;
  private partial: BinlogPosition['partial'];
  /** How many of the decoder's records the next checkpoint covers. */
  private coveredRecords = 0;
  /** The last transaction, until the observer has heard of it. */
  private unreported: Transaction | undefined;

  constructor(
    private readonly context: CaptureContext,
    private readonly request: StreamRequest,
  ) {
    const { server, charsets } = context;
    const { binlog, backfill } = request.from.position;
    this.rules = {
      traits: server.traits,
      charsets,
      captures: (table) => this.decoder.reads(table),
    };
    this.catalog = new Catalog(server.traits, request.from.schemas);
    this.grouper = new TransactionGrouper(this.rules);
    this.prepared = new PreparedTransactions(server, this.rules, binlog);
    this.boundary = new Boundary(server, binlog);
    const stream = { catalog: this.catalog, boundary: this.boundary };
    this.backfill = new Backfill(context, stream, backfill, request.links);
    this.decoder = new ChangeDecoder(context, this.catalog, this.backfill);
    this.keeper = new SchemaKeeper(context, request.from.schemas);
    this.checkpoint = request.from;
    this.schemas = request.from.schemas;
    this.partial = binlog.partial;
  }

  async *read(): AsyncGenerator<MysqlBatch> {
    const { server } = this.context;
    const { from, patience, onFlowing } = this.request;
    const { gtids, byGtid, file, offset } = from.position.binlog;
    this.backfill.report();
    if (this.isDone()) return;
    const start = byGtid && server.usesGtids ? { gtids } : { file, offset };
    const events = new EventStream(server.connector, {
      from: start,
      follow: true,
      patience,
      onFlowing,
    });
    const heartbeat = new Heartbeat(this.context, () => events.wake());
    this.backfill.onDue = () => events.wake();
    try {
      yield* this.decodeAll(events, heartbeat);
    } catch (error) {
      // What came before the fault is sound, and the position should point right at the fault.
      if (!(error instanceof ConnectionLost)) yield this.takeBatch();
      throw error;
    } finally {
      heartbeat.stop();
      this.backfill.close();
      events.close();
    }
  }

  /** Awaits nothing for a transaction that was held whole and whose tables are known. */
  private async *decodeAll(events: EventStream, heartbeat: Heartbeat): AsyncGenerator<MysqlBatch> {
    const { decoder, backfill } = this;
    for (;;) {
      const step = this.isFull() ? undefined : this.nextTransaction(events);
      if (!step) {
        if (heartbeat.take())
          decoder.records.push(heartbeatRecord(this.context.records, this.boundary));
        this.coveredRecords = decoder.records.length;
        const hasMore = this.isFull();
        this.reportProgress(hasMore);
        const mustWait = this.advanceBackfill();
        if (hasMore || this.hasNews()) yield this.takeBatch();
        backfill.report();
        if (mustWait) yield* this.readBlocking();
        if (this.isDone()) return;
        if (backfill.isDue) await poll(events, hasMore);
        else if (!hasMore) await events.wait();
        decoder.clock = readClock();
        continue;
      }

      const work = step.outcome === 'commit' ? step : await this.prepared.step(step);
      if (work) {
        const { eventsDone, rowsDone } = this.doneIn(step);
        const rest = work.changes
          ? undefined
          : changesAt(this.context.server.connector, this.rules, work);
        decoder.begin(work);
        for (let changes = work.changes ?? []; ;) {
          // Inside a generator, an iterator would be made for each transaction.
          for (let index = 0; index < changes.length; index++) {
            const change = changes[index]!;
            if (!decoder.decode(change, work)) await decoder.relearnAndDecode(change, work);
            if (rowsDone && change.ordinal === eventsDone + 1)
              dropSentRows(decoder.records, this.coveredRecords, rowsDone);
            // Those that were delivered before are decoded again only for their DDL and numbering.
            if (change.ordinal <= eventsDone) decoder.records.length = this.coveredRecords;
            else if (this.isFull()) yield this.takePartialBatch(step, change.ordinal);
          }
          const more = rest && (await rest.next()).value;
          if (!more) break;
          changes = [...more];
        }
        decoder.end();
      }
      this.pass(step);
    }
  }

  /** Returns true if the stream must wait for a blocking read. */
  private advanceBackfill(): boolean {
    const { decoder, catalog } = this;
    const mustWait = this.backfill.advance(decoder);
    this.coveredRecords = decoder.records.length;
    // It has learned a table. Inside a transaction that is being resumed, no window closes.
    if (catalog.state() !== this.schemas) {
      this.keeper.noteLearned(this.boundary.position(), catalog.state());
      this.boundary.hasMoved = true;
      this.schemas = catalog.state();
      decoder.forgetBindings();
    }
    return mustWait;
  }

  private async *readBlocking(): AsyncGenerator<MysqlBatch> {
    const { decoder, backfill } = this;
    this.reportProgress(true);
    for await (const _ of backfill.readBlocking(decoder)) {
      this.coveredRecords = decoder.records.length;
      yield this.takeBatch();
      backfill.report();
    }
    if (this.hasNews()) yield this.takeBatch();
    backfill.report();
  }

  private hasNews(): boolean {
    const { backfill } = this;
    return (
      this.coveredRecords > 0 ||
      this.boundary.hasMoved ||
      backfill.hasBatchNews ||
      backfill.position !== this.checkpoint.position.backfill
    );
  }

  private nextTransaction(events: EventStream): Transaction | undefined {
    const { grouper } = this;
    for (let event; (event = events.next());) {
      const ended = grouper.add(event);
      if (ended) {
        events.expectTraffic();
        return ended;
      }
      if (grouper.open) continue;
      if (event.type === EventType.formatDescription)
        this.assertSameFile(event.file, events.fileCreated);
      this.boundary.passEvent(event, events.fileCreated);
    }
    return undefined;
  }

  private assertSameFile(file: string, created: number | undefined): void {
    const saved = this.request.from.position.binlog;
    if (saved.byGtid || file !== saved.file || (saved.fileCreated ?? created) === created) return;
    throw new PositionGone(`${file} has been replaced by a new file of that name`);
  }

  private doneIn({ file, offset }: Transaction): { eventsDone: number; rowsDone?: number } {
    const { partial } = this;
    // Another server may have cut the same rows into other events.
    const isSame =
      partial?.offset === offset &&
      partial.file === file &&
      partial.server === this.context.server.identity;
    return isSame ? partial : NOTHING_DONE;
  }

  private pass(step: Transaction): void {
    if (step.outcome !== 'commit') {
      this.prepared.settle(step);
      this.boundary.hasPassedXa = true;
    }
    const schemas = this.catalog.state();
    if (schemas !== this.schemas)
      this.keeper.noteChange(step, this.boundary.position().gtids, this.schemas, schemas);
    this.boundary.passTransaction(step);
    this.unreported = step;
    this.partial = undefined;
    this.schemas = schemas;
    this.coveredRecords = this.decoder.records.length;
  }

  private reportProgress(hasMore: boolean): void {
    const { open } = this.grouper;
    const at = open ?? this.unreported;
    this.unreported = undefined;
    this.context.observer?.logRead(at && microsOf(at, at.first) / 1000, hasMore || !!open);
  }

  private takePartialBatch({ file, offset, opening }: Transaction, eventsDone: number): MysqlBatch {
    this.partial = {
      server: this.context.server.identity,
      file,
      offset,
      eventsDone,
      gtid: opening?.gtid?.text,
    };
    this.coveredRecords = this.decoder.records.length;
    this.decoder.clock = readClock();
    return this.takeBatch();
  }

  private takeBatch(): MysqlBatch {
    const { decoder, boundary, partial, schemas } = this;
    const { records } = decoder;
    records.length = this.coveredRecords;
    decoder.records = objectList();
    decoder.pinnedBytes = 0;
    this.coveredRecords = 0;
    const { position } = this.checkpoint;
    const backfill = this.backfill.position;
    if (
      boundary.hasMoved ||
      partial !== position.binlog.partial ||
      backfill !== position.backfill
    ) {
      const binlog = { ...boundary.position(), partial, prepared: this.prepared.locations() };
      this.checkpoint = {
        position: { ...position, binlog, backfill },
        schemas: this.keeper.withPast(schemas, binlog.file),
      };
    }
    const news = this.backfill.takeBatchNews();
    if (this.backfill.isAdrift && !news?.mustSave) return { records, ...news };
    return { records, checkpoint: this.checkpoint, ...news };
  }

  private isFull(): boolean {
    const { records, pinnedBytes } = this.decoder;
    return records.length >= BATCH_RECORDS || pinnedBytes >= BATCH_PINNED_BYTES;
  }

  private isDone(): boolean {
    const { target } = this.request;
    return target !== undefined && this.backfill.isIdle && this.boundary.hasReached(target);
  }
}

/** Lets the sockets be read, and takes what has come without waiting for more. */
async function poll(events: EventStream, hasMore: boolean): Promise<void> {
  await setImmediate();
  if (hasMore) return;
  const taken = events.wait();
  events.wake();
  await taken;
}
