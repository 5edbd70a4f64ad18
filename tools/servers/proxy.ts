import { once } from 'node:events';
import net from 'node:net';
import { LOOPBACK, freePort } from '../support/ports.js';

export interface TcpProxy {
  port: number;
  /** How many clients are connected now. */
  readonly connections: number;
  /** Drops every connection. New ones are served, unless `refuse` holds them off until `resume`. */
  cut(this: void, options?: { refuse?: boolean }): void;
  /** Keeps connections open, old and new, but forwards nothing: a silent peer. */
  stall(this: void): void;
  /** Forwards again, starting with what a stall held back. */
  resume(this: void): void;
  stop(this: void): Promise<void>;
}

/** Forwards a loopback port, a free one by default, to another. */
export async function startProxy(targetPort: number, listenPort?: number): Promise<TcpProxy> {
  const port = listenPort ?? (await freePort());
  const peers = new Map<net.Socket, net.Socket>();
  let stalled = false;
  let refusing = false;

  const server = net.createServer({ noDelay: true }, (client) => {
    if (refusing) return void client.resetAndDestroy();
    const upstream = net.connect({ host: LOOPBACK, port: targetPort, noDelay: true });
    link(client, upstream);
    link(upstream, client);
  });
  await once(server.listen(port, LOOPBACK), 'listening');

  function link(from: net.Socket, to: net.Socket): void {
    peers.set(from, to);
    from.on('error', () => to.destroy()).on('close', () => peers.delete(from) && to.end());
    if (!stalled) from.pipe(to);
  }

  function cut({ refuse = false } = {}): void {
    refusing = refuse;
    for (const socket of peers.keys()) socket.destroy();
    peers.clear();
  }

  return {
    port,
    get connections() {
      return [...peers.keys()].filter((socket) => socket.localPort === port).length;
    },
    cut,
    stall() {
      stalled = true;
      for (const [from, to] of peers) from.unpipe(to);
    },
    resume() {
      if (stalled) for (const [from, to] of peers) from.pipe(to);
      stalled = refusing = false;
    },
    async stop() {
      cut();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}
