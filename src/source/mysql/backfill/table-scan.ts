import type { BackfillRequest } from '../position.js';
import type { Placement } from '../records/bound-fields.js';
import type { RecordOutput } from '../records/row-emitter.js';
import { ABSENT_CELL, type Cells } from '../records/row.js';
import type { SourceInfo } from '../records/source-info.js';
import type { TableDefinition, TableName } from '../schema/definitions.js';
import type { Key } from '../snapshot/key-order.js';
import { snapshotSources } from '../snapshot/sources.js';
import { BATCH_RECORDS, BATCH_ROW_BYTES } from '../stream/batch.js';
import type { RowWatcher } from '../stream/watcher.js';
import { AmendedRows, imageOf } from './changed-rows.js';
import { Chunk, ChunkSize } from './chunk.js';
import { looseName, type Job, type Step } from './job.js';
import { runOf } from './requests.js';
import { rowIdentity, type IdentifyRow } from './row-identity.js';
import { adoptDefinition, describeKeys, planScan, type ScanPlan } from './scan-plan.js';
import type { Surroundings, Window } from './window.js';

/** Beside those being read: one that is being sent, and one that is ready to be. */
const SPARE_CHUNKS = 2;
/** Beyond this, a chunk that has its rows remembers only changes to those. */
const MOST_CHANGE_BYTES = 2 << 20;
/** For all that are still being read; beyond it they start again. */
const MOST_UNREAD_CHANGE_BYTES = 32 << 20;

/** One table in chunks, interleaved with the stream. */
export class TableScan implements Job {
  isSpoiled = false;
  private readonly name: string;
  private readonly planning: Window<ScanPlan | undefined>;
  private plan: ScanPlan | undefined;
  private amended!: AmendedRows;
  private readonly size: ChunkSize;
  /** In key order. A window stays open until its last row has been sent. */
  private readonly chunks: Chunk[] = [];
  /** Where the first of them starts. */
  private after: Key | undefined;
  /** Of the first. */
  private rowsDone = 0;
  private source: SourceInfo | undefined;
  private readonly watchers = new WeakMap<Placement, RowWatcher>();

  constructor(
    private readonly around: Surroundings,
    private readonly request: BackfillRequest,
  ) {
    this.name = looseName(request.tables[0]!);
    this.size = new ChunkSize(around);
    this.planning = planScan(around, request);
  }

  step(out: RecordOutput): Step | undefined {
    if (!this.plan) return this.planning.isClosed ? this.begin(this.planning.result) : undefined;
    const { through } = this.plan;
    if (!through) return { kind: 'rows', rows: 0, cursor: undefined, endsTable: true };
    this.readAhead(through);
    const { window } = this.chunks[0]!;
    return window.isClosed ? (window.result ?? this.send(this.chunks[0]!, out)) : undefined;
  }

  rowsOf(table: TableDefinition, place: Placement): RowWatcher | undefined {
    if (!this.plan || this.isSpoiled) return undefined;
    const { definition } = this.plan.query.table;
    if (table !== definition) {
      this.isSpoiled = this.around.catalog.table(definition) !== definition;
      return undefined;
    }
    if (!this.watchers.has(place)) this.watchers.set(place, this.watch(this.plan, place));
    return this.watchers.get(place);
  }

  disturb(table: TableName | undefined): void {
    if (!table || looseName(table) === this.name) this.isSpoiled = true;
  }

  abandon(): void {
    this.planning.abandon();
    for (const { window } of this.chunks) window.abandon();
  }

  private begin(plan: ScanPlan | undefined): Step {
    if (!plan) return { kind: 'gone' };
    adoptDefinition(this.around, plan.query.table.definition);
    if (!plan.query.order) return { kind: 'unordered' };
    this.plan = plan;
    this.amended = new AmendedRows(plan.query);
    this.after = plan.query.keyAt(this.request.current);
    return { kind: 'planned', estimatedRows: plan.estimatedRows };
  }

  private readAhead(through: Key): void {
    const { chunks, around } = this;
    const { threads } = around.context.snapshot;
    const stray = chunks.findIndex(
      ({ range }, at) => at > 0 && range.after !== chunks[at - 1]!.end,
    );
    if (stray > 0) for (const { window } of chunks.splice(stray)) window.abandon();
    const last = chunks.at(-1);
    if (last && (!last.end || last.end === through)) return;
    if (chunks.length >= threads + SPARE_CHUNKS) return;
    if (chunks.filter(({ isRead }) => !isRead).length >= threads) return;
    const after = last ? last.end : this.after;
    chunks.push(new Chunk(around, this.plan!.query, { after, through }, this.size));
  }

  /** One batch at a time, so that live changes get in between. */
  private send(chunk: Chunk, out: RecordOutput): Step {
    const { query, identify, through } = this.plan!;
    const { packets } = chunk;
    const { latest } = chunk.changes;
    const { boundary } = this.around;
    this.source ??= snapshotSources(query.table, boundary, runOf(this.request))('incremental');
    const first = this.rowsDone;
    const last = Math.min(first + BATCH_RECORDS, packets.length);
    let row: Cells | undefined;
    let next = first;
    for (let bytes = 0; next < last && bytes < BATCH_ROW_BYTES; next++) {
      row = chunk.row(next);
      bytes += packets[next]!.end - packets[next]!.start;
      const newer = latest.size > 0 ? latest.get(identify(row)!) : undefined;
      if (newer === undefined) query.emitter.read(row, this.source, out);
      else if (newer) this.amended.emit(row, newer, this.source, out);
    }
    const reached = next < packets.length ? query.keyOf(row!) : chunk.end!;
    this.rowsDone = next;
    if (next === packets.length) {
      this.chunks.shift();
      [this.after, this.rowsDone, this.source] = [reached, 0, undefined];
    }
    return {
      kind: 'rows',
      rows: next - first,
      cursor: query.cursorAt(reached),
      endsTable: reached === through,
      keys: () => describeKeys(this.plan!, reached),
    };
  }

  private watch({ query, identify }: ScanPlan, place: Placement): RowWatcher {
    const { definition, fields } = query.table;
    const identifyLogged = rowIdentity(definition, query.order!.unique, place);
    const lacks = (row: Cells, generated: true | undefined): boolean =>
      fields.row.some(
        ({ column }) =>
          row.bounds[column * 2] === ABSENT_CELL &&
          definition.columns[column]!.generated === generated,
      );
    return (before, after, isAdmitted, isSent) => {
      if (this.isSpoiled) return;
      const was = before && identifyLogged(before);
      const is = after && identifyLogged(after);
      const isWhole = after !== undefined && !lacks(after, undefined);
      const needsImage = after && isAdmitted && !(isSent && isWhole);
      const image = needsImage ? imageOf(after, place) : undefined;
      // A generated column that is not logged cannot be brought up to date.
      if ((before && was === undefined) || (after && is === undefined)) this.isSpoiled = true;
      else if (needsImage && lacks(after, true)) this.isSpoiled = true;
      for (const chunk of this.chunks) {
        const { changes } = chunk;
        if (was !== undefined && was !== is) changes.evict(was);
        if (is === undefined) continue;
        if (image) changes.amend(is, image, isWhole);
        else changes.evict(is);
      }
      for (const chunk of this.chunks) this.limitChanges(chunk, identify);
    };
  }

  /** A bulk change can name more rows than are worth remembering. */
  private limitChanges(chunk: Chunk, identify: IdentifyRow): void {
    const { changes, packets, isRead } = chunk;
    const { snapshot, log } = this.around.context;
    if (isRead && changes.bytes > MOST_CHANGE_BYTES) {
      changes.narrowTo(new Set(packets.map((_, at) => identify(chunk.row(at))!)));
    } else if (!isRead && changes.bytes > MOST_UNREAD_CHANGE_BYTES / snapshot.threads) {
      this.isSpoiled = true;
      const { id } = this.plan!.query.table;
      log.warn(`A chunk of ${id} is read again, as too many rows changed during its SELECT.`);
    }
  }
}
