import { once } from 'node:events';
import http from 'node:http';
import { startMysql } from '../../../tools/servers/mysql.js';
import { LOOPBACK } from '../../../tools/support/ports.js';

/** A global setup: one MySQL for all sinks, started only if a test asks for its port. */
export default async function setup(project) {
  let mysql;
  const server = http.createServer((_request, response) => {
    (mysql ??= startMysql()).then(
      ({ port }) => response.end(String(port)),
      (error) => response.writeHead(500).end(error.message),
    );
  });
  await once(server.listen(0, LOOPBACK), 'listening');
  project.provide('sharedMysql', `http://${LOOPBACK}:${server.address().port}`);
  return async () => {
    server.close().closeAllConnections();
    await (await mysql?.catch(() => undefined))?.stop();
  };
}
