import { once } from 'node:events';
import { rmSync } from 'node:fs';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { FatalError, messageOf } from '../../errors.js';
import { jsonReply, type Route } from '../route.js';
import { networkGuard } from './access.js';
import {
  type GatewayRole,
  newSocketPath,
  type PipelineIdentity,
  removeDeadSockets,
  ROLE_PATH,
} from './local-socket.js';
import type { HttpOptions } from './options.js';
import { createRouteServer, type Service } from './server.js';

interface Listener {
  readonly url: string;
  close(): void;
}

/** Serves the routes on the network, and with full rights on a socket for local commands. */
export async function startListener(
  options: HttpOptions,
  identity: PipelineIdentity,
  service: Service,
): Promise<Listener> {
  const { log } = service;
  const network = await listenOnNetwork(options, service);
  const local = await listenLocally(identity, service).catch((error: unknown) => {
    log.warn(
      `Commands such as \`tailrace status\` cannot reach this gateway: ${messageOf(error)}. ` +
        'Set TMPDIR to a writable directory.',
    );
  });
  const servers = local ? [network, local] : [network];
  for (const server of servers) {
    server.on('error', (error) => log.warn(`A connection was not accepted: ${error.message}.`));
  }
  const { address, family, port } = network.address() as AddressInfo;
  const url = `http://${family === 'IPv6' ? `[${address}]` : address}:${port}`;
  log.info(`Listening on ${url}`);
  return {
    url,
    close() {
      for (const server of servers) server.close().closeAllConnections();
    },
  };
}

async function listenOnNetwork(options: HttpOptions, service: Service): Promise<Server> {
  const { host, port } = options;
  // Not left to the resolver, because being on loopback is what spares the token.
  const address = host.toLowerCase() === 'localhost' ? '127.0.0.1' : host.replace(/[[\]]/g, '');
  const server = createRouteServer(service, networkGuard(options)).listen(port, address);
  await once(server, 'listening').catch((error: NodeJS.ErrnoException) => {
    throw error.code === 'EADDRINUSE'
      ? new FatalError(
          `Port ${port} on ${host} is in use, perhaps by another Tailrace.`,
          'Set quarkus.http.port to another, or to 0 for any free one.',
        )
      : new FatalError(
          `Cannot listen on port ${port} of ${host}: ${error.message}.`,
          'Correct quarkus.http.host or quarkus.http.port.',
        );
  });
  return server;
}

async function listenLocally(identity: PipelineIdentity, service: Service): Promise<Server> {
  const role: Route = {
    method: 'GET',
    path: ROLE_PATH,
    answer: () =>
      jsonReply(200, { pid: process.pid, isLeader: service.isLeader() } satisfies GatewayRole),
  };
  await removeDeadSockets(identity);
  const path = await newSocketPath(identity);
  const server = createRouteServer({ ...service, routes: [role, ...service.routes] }).listen(path);
  await once(server, 'listening');
  const remove = (): void => rmSync(path, { force: true });
  process.once('exit', remove);
  return server.once('close', () => process.off('exit', remove));
}
