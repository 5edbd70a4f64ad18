import { once } from 'node:events';
import net from 'node:net';
import { onTestFinished } from 'vitest';
import { LOOPBACK } from '../../../tools/support/ports.js';

/** A relay that can deliver what a client sent long after that client has gone. */
export async function startDelayingRelay(targetPort) {
  const pairs = [];
  const server = net.createServer((client) => {
    const upstream = net.connect(targetPort, LOOPBACK);
    for (const socket of [client, upstream]) socket.on('error', () => {});
    client.pipe(upstream).pipe(client);
    pairs.push([client, upstream]);
  });
  await once(server.listen(0, LOOPBACK), 'listening');
  onTestFinished(() => {
    server.close();
    for (const socket of pairs.flat()) socket.destroy();
  });
  return {
    port: server.address().port,
    /** Returns a function that sends on what was held, and waits for the server to answer it. */
    holdLatest() {
      const [client, upstream] = pairs.at(-1);
      const held = [];
      client.unpipe(upstream);
      upstream.unpipe(client);
      client.on('data', (chunk) => held.push(chunk)).resume();
      return async () => {
        upstream.resume().write(Buffer.concat(held));
        await once(upstream, 'data');
      };
    },
  };
}
