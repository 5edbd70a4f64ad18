import type { Notification } from '../../backfill.js';
import type { TableName } from '../schema/definitions.js';
import { tableId } from '../server/sql.js';

export type ScanStatus = 'SUCCEEDED' | 'EMPTY' | 'SKIPPED' | 'SQL_EXCEPTION';

/** Debezium's notifications of one snapshot. */
export class Notices {
  private readonly collections: string;

  constructor(
    private readonly id: string,
    private readonly aggregate: Notification['aggregate'],
    tables: readonly TableName[] = [],
  ) {
    this.collections = tables.map(tableId).join();
  }

  of(type: Notification['type'], more: Notification['details'] = {}): Notification {
    const isOfTable = type === 'IN_PROGRESS' || type === 'TABLE_SCAN_COMPLETED';
    const lists = isOfTable || (this.aggregate === 'Incremental Snapshot' && type !== 'COMPLETED');
    const details = lists ? { data_collections: this.collections, ...more } : more;
    return { id: this.id, aggregate: this.aggregate, type, details };
  }

  reading(table: TableName, more?: Notification['details']): Notification {
    return this.of('IN_PROGRESS', { current_collection_in_progress: tableId(table), ...more });
  }

  scanned(table: TableName, rows: number, status?: ScanStatus): Notification {
    return this.of('TABLE_SCAN_COMPLETED', {
      scanned_collection: tableId(table),
      total_rows_scanned: String(rows),
      status: status ?? (rows > 0 ? 'SUCCEEDED' : 'EMPTY'),
    });
  }
}
