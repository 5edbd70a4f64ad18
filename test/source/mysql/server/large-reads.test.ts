import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { connectWithLargeReads } from '../../../../src/source/mysql/server/large-reads.js';

test('a paused socket reads nothing, and later reads leave earlier chunks as they were', async () => {
  const sent = randomBytes(8 << 20);
  const server = createServer((peer) => peer.end(sent)).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  const socket = connectWithLargeReads({ host: '127.0.0.1', port: server.address().port });
  const chunks = [];
  socket.on('data', (chunk) => chunks.push(chunk) === 2 && socket.pause());
  await once(socket, 'pause');
  await sleep(50);
  expect(chunks).toHaveLength(2);
  await once(socket.resume(), 'end');
  expect(Buffer.concat(chunks).equals(sent)).toBe(true);
});
