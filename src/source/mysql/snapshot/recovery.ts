import { FatalError } from '../../../errors.js';
import { DdlHistory } from '../binlog/ddl-history.js';
import type { CaptureContext } from '../context.js';
import { describeLocation, type MysqlCheckpoint } from '../position.js';
import { Catalog } from '../schema/catalog.js';
import type { TableDefinition } from '../schema/definitions.js';
import { learnCatalog } from '../server/learn.js';
import { START_OVER } from '../server/remedies.js';
import { tableId } from '../server/sql.js';

/**
 * `snapshot.mode=recovery`: keeps the position, and takes the tables from the server. A table that
 * later DDL touches keeps its saved definition instead, if replaying that DDL leads to today's.
 */
export async function recoverSchemas(
  context: CaptureContext,
  saved: MysqlCheckpoint,
): Promise<MysqlCheckpoint> {
  const { server, charsets, filter, log } = context;
  const { binlog } = saved.position;
  if (binlog.server !== server.identity) {
    throw new FatalError(
      `snapshot.mode=recovery needs the server that the position is from, ${binlog.server}.`,
      `Connect to that one, or ${START_OVER}`,
    );
  }
  const before = new Catalog(server.traits, saved.schemas);
  const { catalog } = await learnCatalog(server, filter, before);
  const history = new DdlHistory(server, charsets, binlog, saved.schemas);
  await history.catchUp();

  const touched = [...before.tables(), ...catalog.tables()].flatMap((table) => {
    const at = history.changeSince(binlog, table);
    return at
      ? [
          {
            table,
            at,
            isSound: shapeOf(history.replayed.table(table)) === shapeOf(catalog.table(table)),
          },
        ]
      : [];
  });
  for (const { table, at, isSound } of touched) {
    if (!isSound && filter.captures(table)) {
      throw new FatalError(
        `Cannot recover the definition of ${tableId(table)}: the saved one is wrong, and today's is not that of the position either, as DDL changed the table at ${describeLocation(at)}.`,
        `Exclude the table, or ${START_OVER}`,
      );
    }
    const earlier = before.table(table);
    if (!isSound) catalog.forget(table, 'it could not be recovered');
    else if (earlier) catalog.put(earlier);
    else catalog.remove(table);
  }
  // Tables that later DDL creates inherit what the database had then, not what it has today.
  for (const { name, charset } of saved.schemas.databases) {
    if (history.replayed.databaseCharset(name) === catalog.databaseCharset(name)) {
      catalog.putDatabase(name, charset);
    }
  }
  log.info('Recovered the table definitions; snapshot.mode can be set back now.', {
    position: describeLocation(binlog),
  });
  return { position: saved.position, schemas: catalog.state() };
}

/** All that decides what a row means, and nothing that depends on how the DDL was spelt. */
export function shapeOf(table: TableDefinition | undefined): string {
  const columns = table?.columns.map(
    ({ name, type, nullable, unsigned, charset, labels, scale }) => [
      name,
      type,
      nullable,
      unsigned,
      charset,
      labels,
      scale,
    ],
  );
  return JSON.stringify([columns, table?.primaryKey.map(({ column }) => column)]);
}
