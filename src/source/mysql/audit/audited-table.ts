import { randomUUID } from 'node:crypto';
import type { ChangeRecord } from '../../../record/change-record.js';
import type { Field, Schema, Struct, Value } from '../../../record/schema.js';
import { PlainStruct } from '../../../record/values.js';
import type { AuditedTable, Samples } from '../../audit.js';
import type { BinlogLocation } from '../position.js';
import type { CapturedTable } from '../records/captured-table.js';
import { Envelope, readClock, TRANSACTION_BLOCK, type Clock } from '../records/envelope.js';
import { snapshotProvenance, SourceInfo } from '../records/source-info.js';

const OPERATIONS = { read: 'r', create: 'c', update: 'u', delete: 'd' } as const;

/** All that describes a change, as opposed to its row. */
interface Occasion {
  readonly origin: SourceInfo;
  readonly source: Struct;
  readonly transaction: Struct | null;
  readonly clock: Clock;
}

/** Makes a table's records without a row from the server. */
export class MadeUpRecords implements AuditedTable {
  readonly name: string;
  readonly keyFields: readonly Field[];

  constructor(
    private readonly table: CapturedTable,
    private readonly position: BinlogLocation,
  ) {
    this.name = table.id;
    this.keyFields = table.fields.key;
  }

  samples(): Samples {
    const [row, other] = [1, 0].map((n) => filler(this.table.rowSchema, n)) as [Struct, Struct];
    const [key, otherKey] = [1, 0].map((n) =>
      this.keyFields.map(({ schema }) => filler(schema, n)),
    ) as [Value[], Value[]];
    const [read, streamed] = [this.madeUpOccasion(1, 'true'), this.madeUpOccasion(2, 'false')];
    return {
      writes: [
        this.record('read', key, null, row, read),
        this.record('create', key, null, row, streamed),
        this.record('update', key, other, row, streamed),
        this.record('update', key, row, row, streamed),
      ],
      otherRow: this.record('read', otherKey, null, other, read),
      deletions: [this.remove(key, row, streamed), this.remove(otherKey, other, read)],
    };
  }

  deletion(key: readonly Value[]): ChangeRecord[] {
    const { rowSchema } = this.table;
    const values = rowSchema.fields.map(({ name, schema }) => {
      const inKey = this.keyFields.findIndex((field) => field.name === name);
      if (inKey >= 0) return key[inKey]!;
      if (schema.optional) return null;
      return schema.type === 'string' && !schema.name ? '' : (schema.default ?? filler(schema, 0));
    });
    const origin = this.origin();
    const occasion = { origin, source: origin, transaction: null, clock: readClock() };
    return this.remove(key, new PlainStruct(rowSchema, values), occasion);
  }

  private origin(): SourceInfo {
    const at = snapshotProvenance(this.position, Date.now() * 1000);
    return new SourceInfo(this.table.scopeIn(at.file), at, 0);
  }

  private madeUpOccasion(n: number, snapshot: string): Occasion {
    const { definition, context } = this.table;
    const { schema, prefix: name } = context.identity;
    const given: Record<string, Value> = {
      name,
      db: definition.database,
      table: definition.name,
      snapshot,
    };
    const values = schema.fields.map((field) => given[field.name] ?? filler(field.schema, n));
    const isNumbered = context.options.transactionMetadata && snapshot === 'false';
    return {
      origin: this.origin(),
      source: new PlainStruct(schema, values),
      transaction: isNumbered ? (filler(TRANSACTION_BLOCK, n) as Struct) : null,
      clock: { millis: n, nanos: BigInt(n) * 1_000_000n },
    };
  }

  private remove(key: readonly Value[], row: Struct, occasion: Occasion): ChangeRecord[] {
    const record = this.record('delete', key, row, null, occasion);
    if (!this.table.context.options.tombstones) return [record];
    const nothing = { valueSchema: null, value: null };
    return [record, { ...record, kind: 'tombstone', id: this.newId(), ...nothing }];
  }

  private record(
    kind: keyof typeof OPERATIONS,
    key: readonly Value[],
    before: Struct | null,
    after: Struct | null,
    { origin, source, transaction, clock }: Occasion,
  ): ChangeRecord {
    const { topic, keySchema, keyTag, context } = this.table;
    const shape = this.table.envelopeFor(OPERATIONS[kind]);
    return {
      kind,
      origin,
      id: this.newId(),
      topic,
      partition: null,
      keySchema,
      key: keySchema && new PlainStruct(keySchema, keyTag ? [...key, keyTag.value] : key),
      valueSchema: shape.schema,
      value: new Envelope(shape, before, after, source, transaction, clock),
      headers: context.headers,
    };
  }

  private newId(): string {
    return `${this.table.context.identity.prefix}/repair/${randomUUID()}`;
  }
}

/** A value that is valid for the schema and not null, and differs for each digit `n`. */
function filler(schema: Schema, n: number): Value {
  switch (schema.type) {
    case 'struct':
      return new PlainStruct(
        schema,
        schema.fields.map((field) => (field.name === 'wkb' ? pointAt(n) : filler(field.schema, n))),
      );
    case 'array':
      return [filler(schema.items, n)];
    case 'map':
      return new Map([[filler(schema.keys, n), filler(schema.values, n)]]);
    case 'boolean':
      return n === 1;
    case 'bytes':
      return Buffer.of(n);
    case 'string':
      return fillerText(schema.name?.split('.').at(-1), n);
    default:
      return n;
  }
}

function fillerText(logicalType: string | undefined, n: number): string {
  switch (logicalType) {
    case 'ZonedTimestamp':
    case 'IsoTimestamp':
      return `1970-01-01T00:00:0${n}Z`;
    case 'IsoDate':
      return `1970-01-0${n + 1}Z`;
    case 'IsoTime':
      return `00:00:0${n}Z`;
    case 'Uuid':
      return `00000000-0000-0000-0000-00000000000${n}`;
    default:
      return String(n);
  }
}

function pointAt(x: number): Buffer {
  const wkb = Buffer.alloc(21);
  wkb.set([1, 1]);
  wkb.writeDoubleLE(x, 5);
  return wkb;
}
