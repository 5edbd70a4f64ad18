import { connect } from '../../../sinks/jdbc/connect.js';
import { jdbcOptions } from '../../../sinks/jdbc/options.js';
import type { Settings } from '../../config/settings.js';
import { messageOf } from '../../errors.js';
import { readJdbcLogin } from '../sql/options.js';
import type { OffsetEntry, Stored } from './state.js';

const NO_SUCH_TABLE = /Table '.*' doesn't exist|relation ".*" does not exist/;

export function jdbcOffsets(settings: Settings, prefix: string, name: string): Stored<OffsetEntry> {
  const table = jdbcTable(settings, prefix, name);
  return {
    location: table.location,
    async *read() {
      const rows = await table.select('offset_key, offset_val', '');
      for (const [key, value] of rows) if (key) yield [key, value ?? null];
    },
  };
}

export function jdbcHistory(settings: Settings, prefix: string, name: string): Stored<string> {
  const table = jdbcTable(settings, prefix, name);
  return {
    location: table.location,
    async *read() {
      // A long record is cut into parts. Their ids are no guide, as 3.0 gives each part its own.
      const parts = await table.select('history_data, history_data_seq', ', history_data_seq');
      let record = '';
      for (const [part, number] of parts) {
        if (Number(number) === 0 && record !== '') yield record;
        record = (Number(number) === 0 ? '' : record) + (part ?? '');
      }
      if (record !== '') yield record;
    },
  };
}

/** `name` has been checked to be a plain name, and is not quoted because Debezium's is not. */
function jdbcTable(settings: Settings, prefix: string, name: string) {
  const options = readJdbcLogin(settings, prefix);
  return {
    location: `the table ${name}`,
    async select(columns: string, thenBy: string): Promise<(string | null)[][]> {
      const connection = new AbortController();
      try {
        const { database } = await connect(options, connection.signal);
        const order = `record_insert_ts, record_insert_seq${thenBy}`;
        const rows = await database.rows(`SELECT ${columns} FROM ${name} ORDER BY ${order}`);
        return rows as (string | null)[][];
      } catch (error) {
        if (NO_SUCH_TABLE.test(messageOf(error))) return [];
        // The sink's own errors name its keys.
        throw new Error(messageOf(error).replaceAll(jdbcOptions.prefix, prefix), { cause: error });
      } finally {
        connection.abort();
      }
    },
  };
}
