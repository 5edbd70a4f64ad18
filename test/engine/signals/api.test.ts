import { expect, test } from 'vitest';
import { SignalRefused } from '../../../src/source/signal.js';
import { message, openSignals } from './harness.js';

test('signals that cannot be obeyed yet are held, up to a limit, and named at a stop', async () => {
  const signals = await openSignals({});
  const [post, get] = signals.routes;
  const held = Array.from({ length: 100 }, (_, index) => post.answer(message(`s${index}`)));
  expect((await post.answer(message('more'))).status).toBe(429);
  expect(await held[0]).toEqual({ status: 202, headers: { 'Tailrace-Signal': 'waiting' } });

  signals.inbox.next.settle(new SignalRefused('No such table.'));
  const report = JSON.parse(get.answer().body);
  expect(report).toMatchObject({ isStreaming: false, tables: [] });
  expect(report.signals.slice(0, 2)).toEqual([
    { id: 's0', type: 'execute-snapshot', state: 'refused', reason: 'No such table.' },
    { id: 's1', type: 'execute-snapshot', state: 'waiting' },
  ]);
  await signals.close();
  expect(signals.logged.filter((line) => line.includes('send it again'))).toHaveLength(99);
});
