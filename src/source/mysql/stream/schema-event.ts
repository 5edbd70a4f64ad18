import type { SchemaEvent } from '../../observer.js';
import type { CaptureContext } from '../context.js';
import { describeLocation } from '../position.js';
import type { Provenance } from '../records/source-info.js';
import type { SchemaChange } from '../schema/catalog.js';
import type { TableName } from '../schema/definitions.js';
import type { Statement } from '../schema/dialect.js';
import { outlineOf } from '../schema/outline.js';
import { tableId } from '../server/sql.js';

/** Tells monitoring of a statement, if it concerns captured tables. */
export function reportSchemaChange(
  { filter, records, server, observer }: CaptureContext,
  statement: Statement,
  changes: readonly SchemaChange[],
  at: Provenance,
): void {
  if (!observer) return;
  // By name, so that the last word on a table that is renamed away and back counts.
  const fates = new Map<string, TableName | undefined>();
  let gonePrefix: SchemaEvent['gonePrefix'];
  for (const { type, database, table, previous, dropsTables } of changes) {
    if (dropsTables && filter.followsDatabase(database)) gonePrefix = `${database}.`;
    if (previous && filter.captures(previous)) fates.set(tableId(previous), undefined);
    if (!table || !filter.captures(table)) continue;
    fates.set(tableId(table), type === 'DROP' ? undefined : table);
  }
  if (fates.size === 0 && gonePrefix === undefined) return;
  observer.schemaChanged({
    statement: outlineOf(statement, server.traits),
    position: describeLocation(at),
    committedAt: at.stamp.micros / 1000,
    present: [...fates].flatMap(([table, name]) =>
      name ? { table, topic: records.naming.topicOf(name) } : [],
    ),
    gone: [...fates].flatMap(([table, name]) => (name ? [] : table)),
    gonePrefix,
  });
}
