import { FatalError } from '../../../errors.js';
import type { Value } from '../../../record/schema.js';
import { catchValue } from '../../../record/values.js';
import { BoundedCache, SharedWhileUsed } from '../../../memoize.js';
import { decompressing } from '../columns/binary.js';
import { withParameters, type ColumnCodec } from '../columns/codec.js';
import type { ColumnConverter, Wire } from '../columns/codec.js';
import { standardCodec } from '../columns/index.js';
import type { ValueOptions } from '../columns/options.js';
import { columnIds, matchesAny, type Filter } from '../filter.js';
import { lengthOf, typeNameOf } from '../schema/change-record.js';
import type { ColumnDefinition, TableDefinition, TableName } from '../schema/definitions.js';
import { keyOf } from '../schema/keys.js';
import { tableId } from '../server/sql.js';
import type { ColumnOptions } from './column-options.js';
import type { MappedField, MappedFields } from './mapped-field.js';
import type { Naming } from './naming.js';
import { redactedField, redactedKeyField, redactedPatterns, redactionOf } from './redaction.js';

interface MappingRules {
  readonly filter: Filter;
  readonly naming: Naming;
  readonly values: ValueOptions;
  readonly columns: ColumnOptions;
  /** The first that takes a column maps it. */
  readonly converters: readonly ColumnConverter[];
  readonly includeComments: boolean;
}

/** The part of a field that does not depend on its column's name or place. */
type Mapping = Pick<MappedField, 'schema' | 'decoder' | 'unrepresentable'>;

/** The text that stands for one may describe hundreds of columns. */
export const MOST_SHAPES = 256;

/** Decides which columns become which fields. */
export class ColumnMapper {
  /** Of the columns that are masked, hashed or truncated. */
  readonly redacted: readonly RegExp[];
  /** Of the columns that must be of a certain type. */
  private readonly demanding: readonly RegExp[];
  private readonly standardMappings = new BoundedCache<string, Mapping>();
  /** Absent if a rule could treat two columns of the same definition differently. */
  private readonly byShape: SharedWhileUsed<MappedFields> | undefined;

  constructor(private readonly rules: MappingRules) {
    this.redacted = redactedPatterns(rules.columns);
    this.demanding = [...this.redacted, ...rules.converters.flatMap(({ demands = [] }) => demands)];
    const hasRules = [rules.converters, ...Object.values(rules.columns)].some((set) => set?.length);
    this.byShape = hasRules ? undefined : new SharedWhileUsed(MOST_SHAPES);
  }

  /** False if `map` takes every table. */
  get refusesAny(): boolean {
    return this.demanding.length > 0 || this.rules.naming.adjustsFields;
  }

  /** Whether a column of this name could make `map` refuse its table. */
  mayRefuse(table: TableName, column: string): boolean {
    return (
      this.rules.naming.fieldName(column) !== column ||
      columnIds(table, column).some((id) => matchesAny(this.demanding, id))
    );
  }

  /** Throws a FatalError if a rule cannot be applied without a leak or a loss. */
  map(table: TableDefinition): MappedFields {
    const keyColumns = this.keyColumns(table);
    const rowColumns = table.columns.flatMap(({ name, internal, implicit }, index) =>
      !internal && !implicit && this.rules.filter.capturesColumn(table, name) ? [index] : [],
    );
    const map = (): MappedFields => this.mapColumns(table, keyColumns, rowColumns);
    // Thousands of tables are mostly copies of a few, one for each tenant or shard.
    return this.byShape?.get(JSON.stringify([table.columns, keyColumns, rowColumns]), map) ?? map();
  }

  private mapColumns(
    table: TableDefinition,
    keyColumns: readonly number[],
    rowColumns: readonly number[],
  ): MappedFields {
    let hasSecretKey = keyColumns.some((index) => !rowColumns.includes(index));
    const fieldOf = (index: number, isKey: boolean): MappedField => {
      const column = table.columns[index]!;
      const ids = columnIds(table, column.name);
      const field = this.field(table, index, isKey);
      const redaction = redactionOf(column, ids, this.rules.columns);
      if (!redaction) return field;
      hasSecretKey ||= isKey;
      return (isKey ? redactedKeyField : redactedField)(field, column, ids[0]!, redaction);
    };
    const key = keyColumns.map((index) => fieldOf(index, true));
    const row = rowColumns.map((index) => fieldOf(index, false));
    assertDistinctNames(table, [...key, ...row]);
    return { key, row, hasSecretKey };
  }

  private keyColumns(table: TableDefinition): number[] {
    const chosen = (this.rules.columns.keyColumns ?? []).flatMap((pattern) =>
      table.columns.flatMap(({ name, internal, implicit }, index) =>
        !internal && !implicit && columnIds(table, name).some((id) => pattern.test(id))
          ? [index]
          : [],
      ),
    );
    if (chosen.length > 0) return [...new Set(chosen)];
    return keyOf(table)
      .map((part) => table.columns.findIndex(({ name }) => name === part.column))
      .filter((index) => table.columns[index]!.period !== 'end');
  }

  private field(table: TableDefinition, index: number, isKey: boolean): MappedField {
    const { naming, includeComments } = this.rules;
    const column = table.columns[index]!;
    const mapping = this.mappingOf(table, column, isKey);
    const { schema, decoder, unrepresentable } = mapping;
    const isDescribed = !isKey && this.describes(table, column);
    return {
      name: naming.fieldName(column.name),
      schema: isDescribed ? withParameters(schema, sourceType(column, includeComments)) : schema,
      column: index,
      decoder,
      unrepresentable,
      whenNull: null,
      whenAbsent: schema.unavailable,
      isRedacted: false,
    };
  }

  private mappingOf(table: TableName, column: ColumnDefinition, isKey: boolean): Mapping {
    const { converters, values } = this.rules;
    for (const converter of converters) {
      const codec = converter.codecFor(column, `${tableId(table)}.${column.name}`, values);
      if (codec) return this.mappingBy(codec, column, isKey);
    }
    // Thousands of tables have few kinds of column between them.
    const kind = JSON.stringify({ ...column, name: isKey });
    return this.standardMappings.get(kind, () =>
      this.mappingBy(standardCodec(column, values), column, isKey),
    );
  }

  private mappingBy(codec: ColumnCodec, column: ColumnDefinition, isKey: boolean): Mapping {
    const defaultValue = defaultOf(column, codec);
    const unavailable = isKey ? undefined : this.placeholder(column, codec);
    const { comment, nullable, compressed } = column;
    return {
      schema: {
        ...codec.schema,
        optional: nullable || codec.schema.optional,
        ...(this.rules.includeComments && comment !== undefined && { doc: comment }),
        ...(defaultValue !== null && { default: defaultValue }),
        ...(unavailable !== undefined && { unavailable }),
      },
      decoder: oncePerWire((wire) => {
        const decode = codec.decoder(wire);
        return compressed && wire !== 'snapshot' ? decompressing(decode) : decode;
      }),
      unrepresentable: codec.unrepresentable && oncePerWire(codec.unrepresentable),
    };
  }

  private describes(table: TableName, column: ColumnDefinition): boolean {
    const { describedColumns, describedTypes } = this.rules.columns;
    return (
      matchesAny(describedColumns, `${tableId(table)}.${column.name}`) ||
      matchesAny(describedTypes, `${tableId(table)}.${typeNameOf(column)}`)
    );
  }

  private placeholder({ type }: ColumnDefinition, codec: ColumnCodec): Value | undefined {
    const { unavailableValue } = this.rules.values;
    const bytes = unavailableValue.startsWith('hex:')
      ? Buffer.from(unavailableValue.slice(4), 'hex')
      : Buffer.from(unavailableValue);
    if (type.endsWith('text')) return bytes.toString();
    if (!type.endsWith('blob')) return undefined;
    return catchValue((writer) => codec.decoder('snapshot')(bytes, 0, bytes.length, writer));
  }
}

function oncePerWire<T>(make: (wire: Wire) => T): (wire: Wire) => T {
  const made: Partial<Record<Wire, T>> = {};
  return (wire) => (made[wire] ??= make(wire));
}

function defaultOf(column: ColumnDefinition, codec: ColumnCodec): Value {
  try {
    return (column.default && codec.defaultValue?.(column.default)) ?? null;
  } catch {
    // A default that the chosen mode cannot carry matters only once a row holds it.
    return null;
  }
}

function sourceType(column: ColumnDefinition, withComment: boolean): Record<string, string> {
  const facts = {
    type: typeNameOf(column),
    length: lengthOf(column) ?? undefined,
    scale: column.scale,
    comment: (withComment && column.comment) || undefined,
    name: column.name,
  };
  return Object.fromEntries(
    Object.entries(facts)
      .filter(([, value]) => value !== undefined)
      .map(([name, value]) => [`__debezium.source.column.${name}`, String(value)]),
  );
}

function assertDistinctNames(table: TableDefinition, fields: readonly MappedField[]): void {
  const columnOf = new Map<string, number>();
  for (const { name, column } of fields) {
    const other = columnOf.get(name) ?? column;
    if (other !== column) {
      throw new FatalError(
        `The columns ${table.columns[other]!.name} and ${table.columns[column]!.name} of ${tableId(table)} would both become the field ${name}.`,
        'Set field.name.adjustment.mode=avro_unicode, or exclude one of them.',
      );
    }
    columnOf.set(name, column);
  }
}
