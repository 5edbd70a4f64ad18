import { once } from 'node:events';
import net from 'node:net';
import { expect, onTestFinished, test, vi } from 'vitest';
import { ConnectionLost } from '../../../../src/source/mysql/server/errors.js';
import { Session } from '../../../../src/source/mysql/server/session.js';
import { LOOPBACK } from '../../../../tools/support/ports.js';

test('a session that is closed during a query leaves no timer to keep it in memory', async () => {
  const silent = net.createServer((socket) => socket.on('error', () => {}).resume());
  await once(silent.listen(0, LOOPBACK), 'listening');
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => {
    vi.useRealTimers();
    silent.close();
  });
  const options = { host: LOOPBACK, port: silent.address().port, connectTimeout: 0 };
  const session = new Session(options, 600_000, new AbortController().signal);
  const query = session.query('SELECT 1');
  expect(vi.getTimerCount()).toBe(1);
  session.close();
  await expect(query).rejects.toThrow(ConnectionLost);
  expect(vi.getTimerCount()).toBe(0);
});
