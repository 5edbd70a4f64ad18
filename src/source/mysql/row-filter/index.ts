import { defineOptions, type ValuesOf } from '../../../config/option.js';
import { dotted } from '../../../config/property.js';
import { FatalError, messageOf } from '../../../errors.js';
import type { Finding } from '../../source.js';
import type { Filter } from '../filter.js';
import type { Cells } from '../records/row.js';
import type { TableDefinition, TableName } from '../schema/definitions.js';
import { ConnectionLost } from '../server/errors.js';
import { learnTable, listTables } from '../server/learn.js';
import type { Server } from '../server/server.js';
import type { Session } from '../server/session.js';
import { quoteTable, tableId } from '../server/sql.js';
import { type Collation, learnCollation } from './collation.js';
import { compile, type Scope } from './compile.js';
import { type Condition, parseCondition, textsIn } from './parse.js';

const KEY = 'tailrace.row.filter.';
const REMEDY = 'Change or remove the filter.';

export const rowFilterOptions = defineOptions({
  title: 'Row filters',
  prefix: 'tailrace.',
  options: {
    conditions: {
      key: 'row.filter.<database.table>',
      type: { expected: 'a SQL condition', parse: parseCondition },
      doc: "Captures only the table's rows for which it is true.",
    },
  },
});

/** `before` is the first image of the same update. */
export type RowTest = (row: Cells, before?: Cells) => boolean;

interface Learned {
  readonly key: string;
  readonly condition: Condition;
  readonly collations: ReadonlyMap<string, Collation>;
}

export class RowFilters {
  private byTable: ReadonlyMap<string, Learned> | undefined;
  private ignoresCase = false;

  constructor(
    private readonly options: ValuesOf<typeof rowFilterOptions>,
    private readonly filter: Filter,
  ) {}

  /** Finds each filter's table and collations, until that has once succeeded for all. */
  async check(server: Server, session: Session): Promise<Finding[]> {
    const { conditions } = this.options;
    if (this.byTable || conditions.length === 0) return [];
    this.ignoresCase = server.traits.lowerCaseTableNames > 0;
    const tables = await listTables(session);
    const byTable = new Map<string, Learned>();
    const findings: Finding[] = [];
    for (const { parts, value: condition } of conditions) {
      const key = KEY + parts[0];
      try {
        const name = this.find(parts[0]!, tables);
        if (byTable.has(this.keyOf(name))) throw new Error(`${tableId(name)} has another filter`);
        const collations = await collationsFor(condition, name, session);
        const table = (await learnTable(server, session, name))?.definition;
        const place: Scope['place'] = (cell) => ({ cell, wire: 'binlog' });
        if (table) compile(condition, { table, collations, place });
        byTable.set(this.keyOf(name), { key, condition, collations });
      } catch (cause) {
        if (cause instanceof ConnectionLost) throw cause;
        findings.push({ level: 'error', problem: unusable(key, cause).problem, remedy: REMEDY });
      }
    }
    if (findings.length === 0) this.byTable = byTable;
    return findings;
  }

  /** Must precede `testFor`. */
  async learn(server: Server, session: Session): Promise<void> {
    const [finding] = await this.check(server, session);
    if (finding) throw new FatalError(finding.problem, finding.remedy);
  }

  /** Undefined if the table has no filter. */
  testFor(table: TableDefinition, place: Scope['place']): RowTest | undefined {
    if (this.options.conditions.length === 0) return undefined;
    const learned = this.byTable!.get(this.keyOf(table));
    if (!learned) return undefined;
    const { key, condition, collations } = learned;
    try {
      const test = compile(condition, { table, place, collations });
      return (row, before) => {
        try {
          return test(row, before) === true;
        } catch (cause) {
          throw unusable(key, cause);
        }
      };
    } catch (cause) {
      throw unusable(`${key} at this point of the binlog`, cause);
    }
  }

  /** A server that ignores letter case may list a name in one case and log it in another. */
  private keyOf(table: TableName): string {
    return this.ignoresCase ? tableId(table).toLowerCase() : tableId(table);
  }

  private find(written: string, tables: readonly TableName[]): TableName {
    const exact = tables.filter(
      (table) => this.keyOf(table) === (this.ignoresCase ? written.toLowerCase() : written),
    );
    // A variable's name has lost its letter case and punctuation.
    const found =
      exact.length > 0 ? exact : tables.filter((table) => dotted(tableId(table)) === written);
    if (found.length > 1) throw new Error(`it could mean ${found.map(tableId).join(' or ')}`);
    if (!found[0])
      throw new Error('there is no such table, as `database.table`, that the account can see');
    if (!this.filter.captures(found[0])) throw new Error('that table is not captured');
    return found[0];
  }
}

async function collationsFor(condition: Condition, table: TableName, session: Session) {
  const texts = textsIn(condition);
  const collations = new Map<string, Collation>();
  for (const [column, , name] of await session.query(
    `SHOW FULL COLUMNS FROM ${quoteTable(table)}`,
  )) {
    const strings = texts.get(column!.toLowerCase());
    if (!strings || !name) continue;
    try {
      collations.set(column!.toLowerCase(), await learnCollation(session, name, strings));
    } catch (cause) {
      if (cause instanceof ConnectionLost) throw cause;
      throw new Error(`${column} cannot be compared, as ${messageOf(cause)}`, { cause });
    }
  }
  return collations;
}

function unusable(what: string, cause: unknown): FatalError {
  return new FatalError(`Cannot use ${what}: ${messageOf(cause)}.`, REMEDY, { cause });
}
