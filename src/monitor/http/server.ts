import { createServer, type IncomingMessage, type Server } from 'node:http';
import { messageOf } from '../../errors.js';
import type { Logger } from '../logger.js';
import { errorReply, type Reply, type Route } from '../route.js';
import type { Guard } from './access.js';

const MOST_REQUEST_BYTES = 1 << 20;
const MOST_HEADER_BYTES = 16 << 10;
/** For a request to arrive, and for a caller to take some more of the reply. */
const REQUEST_TIMEOUT_MS = 10_000;
/** Callers must not use up the descriptors that capture needs. */
const MOST_CONNECTIONS = 256;

const HEADERS = {
  'Cache-Control': 'no-store',
  'Content-Security-Policy':
    "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  'Cross-Origin-Resource-Policy': 'same-origin',
  'Referrer-Policy': 'no-referrer',
  'X-Content-Type-Options': 'nosniff',
};

export interface Service {
  readonly routes: readonly Route[];
  /** Only the leader takes a POST. */
  readonly isLeader: () => boolean;
  readonly log: Logger;
}

export function createRouteServer(service: Service, guard?: Guard): Server {
  const limits = {
    maxHeaderSize: MOST_HEADER_BYTES,
    requestTimeout: REQUEST_TIMEOUT_MS,
    connectionsCheckingInterval: 1000,
  };
  const server = createServer(limits, (request, response) => {
    void answer(request, service, guard)
      .catch((error: unknown) => {
        if (!request.errored) service.log.error(`A request failed: ${messageOf(error)}`);
        return errorReply(500, "The request failed; the gateway's log says why.");
      })
      .then(({ status, contentType, headers, body = '' }) => {
        response.writeHead(status, {
          ...HEADERS,
          ...(contentType && { 'Content-Type': contentType }),
          'Content-Length': Buffer.byteLength(body),
          ...headers,
        });
        response.setTimeout(REQUEST_TIMEOUT_MS).end(body);
      });
  });
  server.maxConnections = MOST_CONNECTIONS;
  return server;
}

async function answer(request: IncomingMessage, service: Service, guard?: Guard): Promise<Reply> {
  const refusal = guard?.(request);
  if (refusal) return refusal;
  const path = request.url!.replace(/\?.*/, '').replace(/(?<=.)\/$/, '');
  const method = request.method === 'HEAD' ? 'GET' : request.method;
  const here = service.routes.filter((route) => route.path === path);
  if (here.length === 0) return errorReply(404, 'There is no such path.');
  const route = here.find((candidate) => candidate.method === method);
  if (!route) {
    const allowed = here.map((candidate) => candidate.method).join(', ');
    return { ...errorReply(405, `This path takes ${allowed}.`), headers: { Allow: allowed } };
  }
  if (method === 'GET') return route.answer('');
  if (!service.isLeader()) {
    return errorReply(503, 'This gateway is a standby, or is still starting; ask the leader.');
  }
  const body = await readBody(request);
  return body === undefined
    ? errorReply(413, `A request may hold at most ${MOST_REQUEST_BYTES >> 20} MiB.`)
    : route.answer(body);
}

/** Undefined as soon as it is too large. The rest is dropped, so that the caller hears why. */
function readBody(request: IncomingMessage): Promise<string | undefined> {
  return new Promise((resolve, reject) => {
    const mostBytes = Number(request.headers['content-length'] ?? MOST_REQUEST_BYTES);
    if (mostBytes > MOST_REQUEST_BYTES) return resolve(undefined);
    // One buffer, as a list of tiny chunks would weigh a hundred times its bytes.
    const body = Buffer.allocUnsafe(mostBytes);
    let size = 0;
    request.on('data', (chunk: Buffer) => {
      if (size + chunk.length > mostBytes) resolve(undefined);
      else chunk.copy(body, size);
      size += chunk.length;
    });
    request.on('end', () => resolve(body.toString('utf8', 0, size)));
    request.on('error', reject);
  });
}
