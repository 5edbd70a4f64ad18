// What a transform masks or drops must not leave by another way: in a header, or in a log.
import { createHmac, randomBytes } from 'node:crypto';
import type { ChangeRecord, ChangeId } from '../../record/change-record.js';
import { fieldIndex, type Struct, type StructSchema } from '../../record/schema.js';
import { imagesOf } from './envelope.js';
import { copyOf, KEY, type Part, structOf, withHeaders } from './records.js';
import { lineageOf, type Shape, type TracedField } from './shape.js';
import { memoize } from '../../memoize.js';

const STORED = '__tailrace.stored.';
export const KEY_HEADERS = ['__debezium.oldkey', '__debezium.newkey'];

/** Whether a column of one image, such as `after.email`, is in one of these fields. */
export function isWithin(lineages: readonly string[]): (column: string) => boolean {
  return (column) => {
    const dot = column.indexOf('.');
    const spellings = [column, column.slice(0, dot), column.slice(dot + 1)];
    return lineages.some((lineage) => spellings.includes(lineage));
  };
}

/** Removes the headers with the stored text of other columns than these. */
export function keepStored(record: ChangeRecord, keeps: (column: string) => boolean): ChangeRecord {
  if (record.headers.length === 0) return record;
  const headers = record.headers.filter(
    ({ name }) => !name.startsWith(STORED) || keeps(name.slice(STORED.length)),
  );
  return headers.length === record.headers.length ? record : withHeaders(record, headers);
}

export function dropStored(record: ChangeRecord): ChangeRecord {
  return keepStored(record, () => false);
}

const ID_SECRET = randomBytes(16);

/** A snapshot row's id is a digest of its key, from which a short key could be guessed. */
function unguessable(id: ChangeId): ChangeId {
  return {
    toString: () => createHmac('sha256', ID_SECRET).update(id.toString()).digest('base64url'),
  };
}

export function withSecretKey(record: ChangeRecord): ChangeRecord {
  const { kind, id, origin } = record;
  if (origin.hasSecretKey) return record;
  const copy = copyOf(record);
  copy.origin = {
    table: origin.table,
    hasSecretKey: true,
    ddl: origin.ddl,
    transactionNumber: origin.transactionNumber,
    endsTransaction: origin.endsTransaction,
    describePosition: () => origin.describePosition(),
  };
  if (kind === 'read') copy.id = unguessable(id);
  return copy;
}

interface Hiding {
  readonly shape: Shape;
  /** The input's fields that are masked or gone. */
  readonly hidden: readonly TracedField[];
}

/** Reshapes a key or value, and clears what is hidden from the rest of the record. */
export function hider(
  part: Part,
  derive: (schema: StructSchema) => Hiding,
): (record: ChangeRecord) => ChangeRecord {
  const planFor = memoize((schema: StructSchema) => {
    const { shape, hidden } = derive(schema);
    const isHidden = isWithin(hidden.map(lineageOf));
    const hidesKey = memoize(({ fields }: StructSchema) =>
      fields.some((field) => isHidden(`after.${lineageOf(field)}`)),
    );
    return { shape, hides: hidden.length > 0, hidesKey, keeps: (name: string) => !isHidden(name) };
  });

  const hideKeyHeaders = (record: ChangeRecord): ChangeRecord => {
    if (record.headers.length === 0) return record;
    const headers = record.headers.map((header) => {
      if (!KEY_HEADERS.includes(header.name) || header.schema.type !== 'struct') return header;
      const value = planFor(header.schema).shape.view(header.value as Struct, record);
      return { name: header.name, schema: value.schema, value };
    });
    return withHeaders(record, headers);
  };

  return (record) => {
    const input = structOf(part, record);
    // A tombstone has its delete's headers, and no fields to judge them by.
    if (!input) return part === KEY ? record : dropStored(record);
    const { shape, hides, hidesKey, keeps } = planFor(input.schema);
    const output = part.replace(record, shape.schema, shape.view(input, record));
    if (!hides) return output;
    const cleared = keepStored(output, keeps);
    if (part === KEY) return withSecretKey(hideKeyHeaders(cleared));
    const { kind, keySchema } = record;
    // With no key, a snapshot row's id is a digest of all its columns.
    if (kind === 'read' && !keySchema) return withSecretKey(cleared);
    return keySchema?.type === 'struct' && hidesKey(keySchema) ? withSecretKey(cleared) : cleared;
  };
}

/** A name that the schema lacks hides nothing. That is an error where a column is clearly meant. */
export function refuseNearMisses(schema: StructSchema, names: readonly string[]): void {
  const lookalike = (struct: StructSchema | undefined, name: string): string | undefined =>
    struct?.fields.find((field) => field.name.toLowerCase() === name.toLowerCase())?.name;
  for (const name of names.filter((wanted) => fieldIndex(schema, wanted) < 0)) {
    const meant = lookalike(schema, name);
    if (meant !== undefined && !names.includes(meant)) {
      throw new Error(`${name} would not hide the field ${meant}. Name it in that letter case.`);
    }
    // Kafka's transforms see only the top level.
    if (lookalike(imagesOf(schema)?.row, name.replace(/^(?:before|after)\./, ''))) {
      throw new Error(
        `${name} is a column inside the envelope, where this transform cannot hide it. Put ` +
          'ExtractNewRecordState first, or use debezium.source.column.exclude.list or column.mask.*.',
      );
    }
  }
}
