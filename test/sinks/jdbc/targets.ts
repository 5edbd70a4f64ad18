import { startMysql } from '../../../tools/servers/mysql.js';
import {
  POSTGRESQL_PASSWORD,
  POSTGRESQL_USER,
  startPostgresql,
} from '../../../tools/servers/postgresql.js';

const login = (url, user, password) => ({
  'debezium.sink.type': 'jdbc',
  'debezium.sink.jdbc.connection.url': url,
  'debezium.sink.jdbc.connection.username': user,
  'debezium.sink.jdbc.connection.password': password,
});

export async function startPostgresqlTarget() {
  const server = await startPostgresql();
  const url = (port) => `jdbc:postgresql://127.0.0.1:${port}/postgres`;
  return {
    ...server,
    properties: (port = server.port) => login(url(port), POSTGRESQL_USER, POSTGRESQL_PASSWORD),
  };
}

/** The database `copy`, whose queries may quote names as PostgreSQL's do. */
export async function startMysqlTarget(version = '8.4') {
  const server = await startMysql({ version });
  await server.sql(`CREATE DATABASE copy; CREATE USER copier@'127.0.0.1' IDENTIFIED BY 'copy-secret-1';
    GRANT ALL ON copy.* TO copier@'127.0.0.1'`);
  return {
    server,
    port: server.port,
    stop: server.stop,
    sql: async (text) => (await server.sql(`SET sql_mode = 'ANSI_QUOTES'; ${text}`, 'copy'))[1],
    async crash() {
      await server.kill();
      await server.restart();
    },
    properties: (port = server.port) =>
      login(`jdbc:mysql://127.0.0.1:${port}/copy`, 'copier', 'copy-secret-1'),
  };
}
