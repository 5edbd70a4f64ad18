import { damagedState, isJsonObject, type JsonObject } from '../../../state/debezium/state.js';
import type { TableName } from '../schema/definitions.js';
import { parseOffset, type DebeziumOffset } from './offset.js';

/** One statement, or one table's part of a statement that names several. */
export interface HistoryRecord {
  readonly position: DebeziumOffset;
  readonly database: string;
  readonly ddl: string;
  /** What Debezium made of it. */
  readonly changes: readonly TableChange[];
}

export interface TableChange {
  readonly type: string;
  readonly table: TableName;
  /** The name before a rename. */
  readonly previous: TableName | undefined;
  readonly columns: readonly { readonly name: string; readonly typeName: string }[] | undefined;
}

const TABLE_ID = /^"(.*?)"\."(.*)"$/s;

export function parseHistoryRecord(stored: JsonObject, location: string): HistoryRecord {
  const { position, databaseName, ddl, tableChanges } = stored;
  if (!isJsonObject(position) || typeof ddl !== 'string') {
    throw damagedState(location, 'a record has no position or no ddl');
  }
  return {
    position: parseOffset(position, "a record's position", location),
    database: typeof databaseName === 'string' ? databaseName : '',
    ddl,
    changes: objectsIn(tableChanges).flatMap(({ type, id, previousId, table: shape }) => {
      const table = nameOf(id);
      if (!table) return [];
      const columns = isJsonObject(shape)
        ? objectsIn(shape.columns).map(({ name, typeName }) => ({
            name: String(name),
            typeName: String(typeName),
          }))
        : undefined;
      return { type: String(type), table, previous: nameOf(previousId), columns };
    }),
  };
}

function objectsIn(list: unknown): JsonObject[] {
  return Array.isArray(list) ? list.filter(isJsonObject) : [];
}

function nameOf(id: unknown): TableName | undefined {
  const [, database, name] = (typeof id === 'string' && TABLE_ID.exec(id)) || [];
  return database === undefined ? undefined : { database, name: name! };
}
