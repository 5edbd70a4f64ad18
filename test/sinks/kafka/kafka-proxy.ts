import { once } from 'node:events';
import net from 'node:net';
import { onTestFinished } from 'vitest';

const PRODUCE = 0;
const METADATA = 3;
const FIND_COORDINATOR = 10;
const CREATE_TOPICS = 19;
const END_TXN = 26;
const POLICY_VIOLATION = 44;

/**
 * Stands in front of one broker, and advertises itself in its place. Each produce request meets the
 * next of `faults`: 'pass', 'lose-request', 'lose-reply', 'go-silent', `{ refuse: code }`, which
 * keeps it from the broker, or `{ answer: code }`, which lets the broker store it. 'delay' cuts the
 * client off and keeps the request for `deliverDelayed`. `commitFaults` are for ends of transactions.
 */
export async function startKafkaProxy(bootstrap, onEnd = onTestFinished) {
  const brokerPort = Number(bootstrap.split(':')[1]);
  const sockets = new Set<net.Socket>();
  const server = net.createServer((client) => {
    if (sockets.size >= 2 * proxy.mostConnections) return void client.destroy();
    const broker = net.connect(brokerPort, '127.0.0.1');
    for (const socket of [client, broker]) {
      sockets.add(socket.setNoDelay(true));
      socket.on('error', () => {});
      socket.on('close', () => [client, broker].map((end) => sockets.delete(end.destroy())));
    }
    relay(client, broker).catch(() => client.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as net.AddressInfo;
  const proxy = {
    bootstrap: `127.0.0.1:${port}`,
    advertisedPort: port,
    forbidsCreation: false,
    mostConnections: Infinity,
    /** The connections that have carried records. */
    carriers: new Set<net.Socket>(),
    faults: [] as unknown[],
    commitFaults: [] as unknown[],
    delayed: [] as Buffer[],
    /** Resolves to the broker's reply. */
    async deliverDelayed() {
      const socket = net.connect(brokerPort, '127.0.0.1');
      socket.write(proxy.delayed.shift());
      for await (const reply of framesOf(socket)) return reply;
    },
    requests: [] as Buffer[],
    produced: [] as Buffer[],
    cut: () => sockets.forEach((socket) => socket.destroy()),
    isIdle: () => sockets.size === 0,
  };
  onEnd(() => {
    server.close();
    proxy.cut();
  });

  async function relay(client, broker) {
    const replies = framesOf(broker);
    let isSilent = false;
    for await (const request of framesOf(client)) {
      const api = request.readInt16BE(4);
      proxy.requests.push(request);
      if (api === PRODUCE) proxy.produced.push(request);
      if (api === PRODUCE) proxy.carriers.add(client);
      const fault = Object(
        { [PRODUCE]: proxy.faults, [END_TXN]: proxy.commitFaults }[api]?.shift(),
      );
      const is = (name) => fault.valueOf() === name;
      if (isSilent) continue;
      if (is('delay')) proxy.delayed.push(request);
      if (is('lose-request') || is('delay')) return client.destroy();
      if (fault.refuse) {
        client.write(replyTo(request, fault.refuse));
        continue;
      }
      const isForbidden = api === CREATE_TOPICS && proxy.forbidsCreation;
      // The last byte asks the broker only to validate.
      if (isForbidden) request[request.length - 1] = 1;
      broker.write(request);
      const reply = (await replies.next()).value;
      if (!reply || is('lose-reply')) return client.destroy();
      if ((api === METADATA || api === FIND_COORDINATOR) && reply.includes('127.0.0.1')) {
        const portAt = reply.indexOf('127.0.0.1') + '127.0.0.1'.length;
        reply.writeInt32BE(proxy.advertisedPort, portAt);
      }
      if (isForbidden) reply.writeInt16BE(POLICY_VIOLATION, 18 + reply.readInt16BE(16));
      isSilent = is('go-silent');
      if (!isSilent) client.write(fault.answer ? replyTo(request, fault.answer) : reply);
    }
  }
  return proxy;
}

async function* framesOf(socket) {
  let bytes = Buffer.alloc(0);
  for await (const chunk of socket) {
    bytes = Buffer.concat([bytes, chunk]);
    while (bytes.length >= 4 && bytes.length >= 4 + bytes.readInt32BE(0)) {
      const frame = bytes.subarray(0, 4 + bytes.readInt32BE(0));
      bytes = bytes.subarray(frame.length);
      yield frame;
    }
  }
}

/** For a request to one topic. */
function replyTo(request: Buffer, code: number) {
  const topicsAt = 14 + request.readInt16BE(12) + 8;
  const partitionsAt = topicsAt + 6 + request.readInt16BE(topicsAt + 4);
  const parts = [request.subarray(8, 12), request.subarray(topicsAt, partitionsAt + 4)];
  for (let at = partitionsAt + 4; at < request.length; at += 8 + request.readInt32BE(at + 4)) {
    const entry = Buffer.alloc(30, 0xff);
    request.copy(entry, 0, at, at + 4);
    entry.writeInt16BE(code, 4);
    parts.push(entry);
  }
  const reply = Buffer.concat([Buffer.alloc(4), ...parts, Buffer.alloc(4)]);
  reply.writeInt32BE(reply.length - 4);
  return reply;
}
