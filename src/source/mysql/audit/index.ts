import { FatalError } from '../../../errors.js';
import type { Audit, Auditing, ChangeBatch, RowBatch, TableListing } from '../../audit.js';
import type { CaptureContext, CaptureSettings } from '../context.js';
import type { BackfillRequest, MysqlCheckpoint, MysqlPosition } from '../position.js';
import type { CapturedTable } from '../records/captured-table.js';
import { RecordContext } from '../records/record-context.js';
import { Catalog } from '../schema/catalog.js';
import type { TableDefinition } from '../schema/definitions.js';
import { chooseServer } from '../server/choose-server.js';
import { ConnectionLost, unreachable } from '../server/errors.js';
import { learnTable, listTables } from '../server/learn.js';
import type { ConnectionOptions } from '../server/options.js';
import { tableId } from '../server/sql.js';
import { isSignalTable } from '../snapshot/table-plan.js';
import { overrideOf } from '../snapshot/table-query.js';
import { MadeUpRecords } from './audited-table.js';
import { binlogNow, changesUntil } from './changes.js';
import { rowsOf } from './rows.js';

export function auditing(connection: ConnectionOptions, settings: CaptureSettings): Auditing {
  return {
    connect: (saved) => connect(connection, settings, saved as MysqlCheckpoint).catch(explain),
    tableAt(checkpoint, name) {
      const { schemas, position } = checkpoint as MysqlCheckpoint;
      const definition = schemas.tables.find((table) => tableId(table) === name);
      if (!definition || !settings.filter.captures(definition)) return undefined;
      return new MadeUpRecords(settings.records.tableFor(definition), position.binlog);
    },
  };
}

async function connect(
  connection: ConnectionOptions,
  settings: CaptureSettings,
  saved: MysqlCheckpoint,
): Promise<Audit> {
  const connections = new AbortController();
  // Under the gateway's server id, the server would end the gateway's stream.
  const options = { ...connection, serverId: 0 };
  const { server, session } = await chooseServer(
    options,
    saved.position.binlog,
    connections.signal,
  );
  const { naming, mapper, rowFilters } = settings.records;
  const charsets = await server.charsets(session);
  await rowFilters.learn(server, session);
  session.close();
  // A heartbeat may run a statement that writes.
  const quiet = { ...settings.records.options, heartbeatIntervalMs: 0 };
  const records = new RecordContext(quiet, naming, mapper, rowFilters);
  const snapshot = { ...settings.snapshot, locking: 'none' } as const;
  const backfill = { ...settings.backfill, readsSignalTable: false };
  const context = { ...settings, records, snapshot, backfill, server, charsets };
  return new MysqlAudit(context, connections);
}

class MysqlAudit implements Audit {
  private readonly definitions = new Map<string, TableDefinition>();

  constructor(
    private readonly context: CaptureContext,
    private readonly connections: AbortController,
  ) {}

  tables({ schemas, position }: MysqlCheckpoint): Promise<TableListing[]> {
    const { server, filter, records, backfill } = this.context;
    const known = new Catalog(server.traits, schemas);
    const listed = server.withSession(async (session) => {
      const listings: TableListing[] = [];
      for (const each of await listTables(session)) {
        if (!filter.captures(each) || isSignalTable(each, backfill.signalTable)) continue;
        try {
          const definition =
            known.table(each) ?? (await learnTable(server, session, each))?.definition;
          if (!definition) continue;
          const captured = records.tableFor(definition);
          this.definitions.set(captured.id, definition);
          const table = new MadeUpRecords(captured, position.binlog);
          listings.push({ name: captured.id, table, obstacle: this.obstacleTo(captured) });
        } catch (error) {
          if (!(error instanceof FatalError)) throw error;
          listings.push({ name: tableId(each), obstacle: error.problem });
        }
      }
      return listings;
    });
    return listed.catch(explain);
  }

  isLoading({ position: { snapshot, backfill } }: MysqlCheckpoint, name: string): boolean {
    const isListed = ({ tables }: BackfillRequest) => tables.some((each) => tableId(each) === name);
    return snapshot !== undefined || (backfill?.requests.some(isListed) ?? false);
  }

  rows({ position }: MysqlCheckpoint, tables: readonly string[]): AsyncIterable<RowBatch> {
    const definitions = tables.map((name) => this.definitions.get(name)!);
    return explained(rowsOf(this.context, position.binlog, definitions));
  }

  async now(): Promise<MysqlPosition> {
    return { binlog: await binlogNow(this.context.server).catch(explain) };
  }

  changes(from: MysqlCheckpoint, { binlog }: MysqlPosition): AsyncIterable<ChangeBatch> {
    return explained(changesUntil(this.context, from, binlog));
  }

  precedes(source: Record<string, unknown>, other: Record<string, unknown>): boolean {
    const files = String(source.file).localeCompare(String(other.file), 'en', { numeric: true });
    return files === 0 ? Number(source.pos) <= Number(other.pos) : files < 0;
  }

  close(): void {
    this.connections.abort();
  }

  private obstacleTo({ definition, fields }: CapturedTable): string | undefined {
    const { server, records, snapshot } = this.context;
    if (fields.key.length === 0) {
      return 'It has no key; give it one, or name one in debezium.source.message.key.columns.';
    }
    if (records.options.skippedOperations.some((op) => ['c', 'u', 'd'].includes(op))) {
      return 'debezium.source.skipped.operations leaves out some of its changes.';
    }
    if (overrideOf(definition, snapshot).select !== undefined) {
      return 'Its snapshot is a SELECT of your own, which the stream does not follow; use tailrace.row.filter.';
    }
    const hasLargeValues = fields.row.some(({ whenAbsent }) => whenAbsent !== undefined);
    if (hasLargeValues && server.variables.binlog_row_image === 'NOBLOB') {
      return 'Under binlog_row_image=NOBLOB its changes lack their large values; use FULL.';
    }
    return undefined;
  }
}

function explain(error: unknown): never {
  throw error instanceof ConnectionLost ? unreachable(error) : error;
}

async function* explained<T>(items: AsyncIterable<T>): AsyncGenerator<T> {
  try {
    yield* items;
  } catch (error) {
    explain(error);
  }
}
