import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import { buffer } from 'node:stream/consumers';
import { freePort, LOOPBACK } from '../../../tools/support/ports.js';

/**
 * A web service. `answer` gets `{ url, headers, body }` and gives a status, or
 * `{ status, headers, json }`; `accepted` lists the requests that got a 2xx.
 */
export async function startReceiver(answer, tls) {
  const port = await freePort();
  const accepted = [];
  const serve = async (incoming, response) => {
    const request = { url: incoming.url, headers: incoming.headers, body: await buffer(incoming) };
    const reply = await answer(request);
    const { status = 200, headers, json } = typeof reply === 'number' ? { status: reply } : reply;
    if (status < 300) accepted.push(request);
    response.writeHead(status, headers).end(json && JSON.stringify(json));
  };
  const server = (tls ? https : http).createServer({ ...tls }, (incoming, response) => {
    serve(incoming, response).catch(() => response.destroy());
  });
  const start = () => once(server.listen(port, LOOPBACK), 'listening');
  const stop = () => new Promise((resolve) => server.close(resolve).closeAllConnections());
  await start();
  return { port, url: `${tls ? 'https' : 'http'}://${LOOPBACK}:${port}`, accepted, start, stop };
}
