import { randomUUID } from 'node:crypto';
import type { Header } from '../../../record/change-record.js';
import { required } from '../../../record/schema.js';
import type { RowFilters } from '../row-filter/index.js';
import type { TableDefinition } from '../schema/definitions.js';
import { CapturedTable } from './captured-table.js';
import type { ColumnMapper } from './column-mapper.js';
import type { Naming } from './naming.js';
import type { RecordOptions } from './options.js';
import { sourceSchema, type SourceIdentity } from './source-info.js';

/** What every record of one pipeline is made with. */
export class RecordContext {
  readonly identity: SourceIdentity;
  /** On every data and DDL record. */
  readonly headers: readonly Header[];
  private readonly tables = new WeakMap<TableDefinition, CapturedTable>();

  constructor(
    readonly options: RecordOptions,
    readonly naming: Naming,
    readonly mapper: ColumnMapper,
    readonly rowFilters: RowFilters,
  ) {
    const { connector, includeQuery } = options;
    this.identity = {
      schema: sourceSchema(connector),
      connector,
      prefix: naming.prefix,
      includeQuery,
    };
    this.headers = options.contextHeaders ? contextHeaders(this.identity) : [];
  }

  /** Kept for as long as the definition is. */
  tableFor(definition: TableDefinition): CapturedTable {
    let table = this.tables.get(definition);
    if (!table) this.tables.set(definition, (table = this.newTable(definition)));
    return table;
  }

  newTable(definition: TableDefinition): CapturedTable {
    return new CapturedTable(definition, this.mapper.map(definition), this);
  }
}

function contextHeaders({ prefix, connector }: SourceIdentity): Header[] {
  const schema = required('string');
  const values = {
    connectorLogicalName: prefix,
    taskId: '0',
    connectorName: connector,
    runId: randomUUID(),
  };
  return Object.entries(values).map(([name, value]) => ({
    name: `__debezium.context.${name}`,
    schema,
    value,
  }));
}
