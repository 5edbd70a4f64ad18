// What the formats of other tools read from DDL records.
import type { ChangeRecord } from '../../record/change-record.js';
import { toPlain } from '../../record/plain.js';

export interface DescribedColumn {
  readonly name: string;
  readonly typeName: string;
  readonly charsetName: string | null;
  readonly length: number | null;
  readonly enumValues: readonly string[] | null;
}

/** The value of a DDL record, or of a truncate, which has only the first member. */
export interface Statement {
  readonly source: {
    readonly db: string;
    readonly table: string | null;
    readonly ts_ms: number;
    readonly snapshot: string | null;
    readonly file: string;
    readonly pos: number;
    readonly gtid: string | null;
  };
  readonly ddl: string;
  readonly tableChanges: readonly {
    readonly type: 'CREATE' | 'ALTER' | 'DROP';
    readonly id: string;
    readonly table: {
      readonly defaultCharsetName: string | null;
      readonly primaryKeyColumnNames: readonly string[] | null;
      readonly columns: readonly DescribedColumn[];
    } | null;
  }[];
}

/** Undefined for the DDL of a snapshot, whose DROP TABLE a consumer must not take for news. */
export function statementOf({ valueSchema, value }: ChangeRecord): Statement | undefined {
  const statement = toPlain(valueSchema!, value) as Statement;
  return (statement.source.snapshot ?? 'false') === 'false' ? statement : undefined;
}

const CHANGED_TABLE = /^"(?:[^"]|"")*"\."(.*)"$/s;
const INDEXED_TABLE = /\bINDEX\b.*?\sON\s+(?:(?:`[^`]+`|[^\s.`]+)\.)?(`[^`]+`|[^\s(;]+)/is;

/** The source block names all the tables of a statement, and none for an index's. */
export function tableOf({ tableChanges: [change], source, ddl }: Statement): string | null {
  if (change) return CHANGED_TABLE.exec(change.id)![1]!.replaceAll('""', '"');
  return source.table || (INDEXED_TABLE.exec(ddl)?.[1]!.replaceAll('`', '') ?? null);
}

/** A statement's first words in upper case, without comments. */
export function wordsOf(ddl: string): string {
  return ddl
    .replace(/\/\*.*?\*\/|^\s*(?:--|#)[^\n]*/gms, ' ')
    .trim()
    .slice(0, 200)
    .toUpperCase();
}
