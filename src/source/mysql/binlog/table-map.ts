import type { TableName } from '../schema/definitions.js';
import { bitAt, bitmapSize, ByteReader, sameBytes } from './byte-reader.js';
import { leadingNumberOf, type BinlogEvent } from './event.js';
import { readWireColumn, type WireColumn } from './wire-types.js';

const ID_SIZE = 6;
const FLAGS_SIZE = 2;
/** Ids are never reused while a server runs, so the old ones must be dropped at some point. */
const MOST_CACHED_MAPS = 20_000;

/** The event that says which table the rows after it belong to, and how their cells are laid out. */
export interface TableMap extends TableName {
  readonly isCaptured: boolean;
  /** A copy of the event's body, after the id. */
  readonly body: Buffer;
  readonly columnsStart: number;
}

export interface MappedColumn extends WireColumn {
  readonly nullable: boolean;
}

export interface MappedColumns {
  readonly columns: readonly MappedColumn[];
  /** What `binlog_row_metadata` adds. */
  readonly optionalMetadata: ByteReader;
}

/**
 * The latest map of each table id. A repeated map keeps its identity, so work on it can be cached;
 * also under a new id, which a table gets whenever it has dropped out of the server's table cache.
 */
export class TableMaps {
  private readonly byId = new Map<number, TableMap>();
  private readonly byBody = new Map<string, TableMap>();

  constructor(private readonly isCaptured: (table: TableName) => boolean) {}

  update(event: BinlogEvent): void {
    const { buffer, start, end } = event;
    const id = leadingNumberOf(event);
    const from = start + ID_SIZE;
    const known = this.byId.get(id)?.body;
    if (known?.length === end - from && sameBytes(known, 0, buffer, from, known.length)) return;

    const text = buffer.toString('latin1', from, end);
    let map = this.byBody.get(text);
    if (!map) this.byBody.set(text, (map = this.parse(Buffer.from(text, 'latin1'))));
    this.byId.set(id, map);
  }

  /** The map for a rows event. */
  of(event: BinlogEvent): TableMap | undefined {
    return this.byId.get(leadingNumberOf(event));
  }

  /** Safe only between transactions. */
  prune(): void {
    if (this.byId.size > MOST_CACHED_MAPS) this.byId.clear();
    if (this.byBody.size > MOST_CACHED_MAPS) this.byBody.clear();
  }

  private parse(body: Buffer): TableMap {
    const reader = new ByteReader(body, 0, body.length);
    reader.skip(FLAGS_SIZE);
    const [database, name] = [readName(reader), readName(reader)];
    const isCaptured = this.isCaptured({ database, name });
    return { database, name, isCaptured, body, columnsStart: reader.at };
  }
}

function readName(reader: ByteReader): string {
  const name = reader.text(reader.packedInt());
  reader.skip(1);
  return name;
}

export function readColumns({ body, columnsStart }: TableMap): MappedColumns {
  const reader = new ByteReader(body, columnsStart, body.length);
  const types = reader.bytes(reader.packedInt());
  const metadata = reader.section(reader.packedInt());
  const nullables = reader.skip(bitmapSize(types.length));
  const columns = [...types].map((type, index) => ({
    ...readWireColumn(type, metadata),
    nullable: bitAt(body, nullables, index),
  }));
  return { columns, optionalMetadata: reader };
}
