// What is known of a table. Immutable JSON data: it is stored in the checkpoint as it is.

export type IntegerType = 'tinyint' | 'smallint' | 'mediumint' | 'int' | 'bigint';
export type TextType = 'char' | 'varchar' | 'tinytext' | 'text' | 'mediumtext' | 'longtext';
export type BinaryType = 'binary' | 'varbinary' | 'tinyblob' | 'blob' | 'mediumblob' | 'longblob';
export type TemporalType = 'date' | 'time' | 'datetime' | 'timestamp' | 'year';
export type SpatialType =
  | 'geometry'
  | 'point'
  | 'linestring'
  | 'polygon'
  | 'multipoint'
  | 'multilinestring'
  | 'multipolygon'
  | 'geometrycollection';

/** What the server stores, after synonyms and its own rewriting: information_schema's DATA_TYPE. */
export type ColumnType =
  | IntegerType
  | TextType
  | BinaryType
  | TemporalType
  | SpatialType
  | 'decimal'
  | 'float'
  | 'double'
  | 'bit'
  | 'enum'
  | 'set'
  | 'json'
  | 'vector'
  | 'uuid'
  | 'inet4'
  | 'inet6';

export type ColumnDefault =
  /** Unescaped. */
  | {
      readonly kind: 'string';
      readonly text: string;
      /** As written, if that differs. */
      readonly escaped?: string;
    }
  /** As written, with its sign; also `TRUE` and `FALSE`, in upper case. */
  | { readonly kind: 'number'; readonly text: string }
  /** The digits of a hexadecimal or a bit literal. */
  | { readonly kind: 'hex' | 'bits'; readonly text: string }
  /** CURRENT_TIMESTAMP and its synonyms. */
  | { readonly kind: 'now' };

/** How the DDL put a column, where that shows in schema change records and nowhere else. */
export interface Spelling {
  readonly modifier?: 'SIGNED' | 'BINARY';
  readonly charset?: string;
  /** The length is the type's default. */
  readonly unsized?: true;
  /** With their quotes and escapes. */
  readonly labels?: readonly string[];
}

export interface ColumnDefinition {
  readonly name: string;
  readonly type: ColumnType;
  /** The type's words as the DDL had them, in upper case, without modifiers: `BOOL`, `NUMERIC`. */
  readonly declaredType: string;
  readonly nullable: boolean;
  /**
   * Characters, bytes, bits, precision, fraction digits, dimensions or display width. Always set
   * for char, varchar, binary, varbinary, bit, decimal and vector; otherwise only if written.
   */
  readonly length?: number;
  /** Always set for decimal; for float and double only if written. */
  readonly scale?: number;
  readonly unsigned?: true;
  readonly zerofill?: true;
  /** For text types, enum and set. In lower case, with `utf8` as `utf8mb3`. */
  readonly charset?: string;
  /** For enum and set, as the server stores them. */
  readonly labels?: readonly string[];
  /** The server printed the labels, so a `?` may hide another character: see `exactLabels`. */
  readonly hasDoubtfulLabels?: true;
  /** Absent for NULL and for an expression. */
  readonly default?: ColumnDefault;
  readonly autoIncrement?: true;
  readonly onUpdateNow?: true;
  /** Computed from other columns. */
  readonly generated?: true;
  /** MariaDB's COMPRESSED attribute. */
  readonly compressed?: true;
  /** MariaDB's system versioning. Implicit `row_start` and `row_end` columns are listed too. */
  readonly period?: 'start' | 'end';
  /** A period column that the DDL did not declare: selectable, but not in information_schema. */
  readonly implicit?: true;
  /** In the binlog but not selectable, like MariaDB's hash of a long unique key. */
  readonly internal?: true;
  readonly spelling?: Spelling;
  readonly comment?: string;
}

export interface KeyPart {
  /** Spelt as in `columns`. */
  readonly column: string;
  readonly descending?: true;
  /** Only the start of the value is indexed. */
  readonly prefix?: true;
  /** The characters or bytes in that prefix. */
  readonly length?: number;
}

export interface UniqueKey {
  readonly name: string;
  readonly parts: readonly KeyPart[];
  /** Declared in CREATE TABLE as an attribute of its column. */
  readonly inline?: true;
}

/** Tracked because the name that the server makes up for a key depends on the names in use. */
export interface OtherIndex {
  readonly name: string;
  /** An expression has an empty `column`. */
  readonly parts: readonly KeyPart[];
  /** Made by the server for a foreign key, and dropped once another index can serve. */
  readonly implicit?: true;
}

export interface TableName {
  readonly database: string;
  readonly name: string;
}

export interface TableDefinition extends TableName {
  readonly charset: string;
  /** In the order of a row image, invisible and generated columns included. */
  readonly columns: readonly ColumnDefinition[];
  /** Empty if there is none. */
  readonly primaryKey: readonly KeyPart[];
  /** Those made of columns alone, in the order declared. */
  readonly uniqueKeys: readonly UniqueKey[];
  readonly otherIndexes?: readonly OtherIndex[];
  /** MariaDB's application-time period: its start and end, which a key may name as one. */
  readonly period?: UniqueKey;
  /** A MariaDB sequence, whose state is logged as the rows of a table. */
  readonly sequence?: true;
  /** In lower case, if the DDL named it. */
  readonly engine?: string;
  /** The start of the last streamed statement that changed it, to explain a refusal downstream. */
  readonly changedBy?: string;
  readonly comment?: string;
}
