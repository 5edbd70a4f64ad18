import { Client } from 'pg';
import {
  POSTGRESQL_PASSWORD,
  POSTGRESQL_USER,
  startPostgresql,
} from '../../tools/servers/postgresql.js';
import { LOOPBACK } from '../../tools/support/ports.js';
import { chunks, sendAll, type SinkBench } from '../sink.js';

const PREFIX = 'debezium.sink.jdbc.connection.';
const tableOf = (topic: string): string => topic.replaceAll('.', '_');

export default {
  client: 'pg',
  records: 100_000,
  async start() {
    const server = await startPostgresql();
    return {
      async prepare(topic) {
        await server.sql(`DROP TABLE IF EXISTS ${tableOf(topic)}`);
        return {
          [`${PREFIX}url`]: `jdbc:postgresql://${LOOPBACK}:${server.port}/postgres`,
          [`${PREFIX}username`]: POSTGRESQL_USER,
          [`${PREFIX}password`]: POSTGRESQL_PASSWORD,
        };
      },
      count: async (topic) =>
        Number((await server.sql(`SELECT count(*) FROM ${tableOf(topic)}`))[0]?.count),
      stop: server.stop,
    };
  },
  /** Upserts the fields of `after` as they are, into text columns: less work than the sink's. */
  async connect(properties, topic, messages) {
    const { port } = new URL(String(properties[`${PREFIX}url`]).replace('jdbc:', ''));
    const login = { user: POSTGRESQL_USER, password: POSTGRESQL_PASSWORD, database: 'postgres' };
    const client = new Client({ host: LOOPBACK, port: Number(port), ...login });
    await client.connect();
    const rows = messages.map(
      ({ value }) => (JSON.parse(String(value)) as { after: Record<string, unknown> }).after,
    );
    const [key, ...others] = Object.keys(rows[0]!).map((name) => `"${name}"`);
    const table = tableOf(topic);
    await client.query(
      `CREATE TABLE ${table} (${key} bigint PRIMARY KEY, ${others.join(' text, ')} text)`,
    );
    const upsert = `ON CONFLICT (${key}) DO UPDATE SET ${others.map((name) => `${name} = EXCLUDED.${name}`).join()}`;
    const statements = chunks(rows, 512).map((batch) => {
      const values: unknown[] = [];
      const tuples = batch.map(
        (row) =>
          `(${Object.values(row)
            .map((value) => `$${values.push(value)}`)
            .join()})`,
      );
      return { text: `INSERT INTO ${table} VALUES ${tuples.join()} ${upsert}`, values };
    });
    return () => sendAll(statements, 1, (statement) => client.query(statement));
  },
} satisfies SinkBench;
