import { expect, test } from 'vitest';
import { BackfillFollower } from '../../../src/cli/snapshot/follower.js';
import { GatewayBusy } from '../../../src/engine/signals/progress.js';
import { SignalRefused } from '../../../src/source/signal.js';
import { backfill } from '../../../src/verify/repair/backfill-request.js';
import { message, openSignals } from './harness.js';

const RETRY = { headers: { 'Retry-After': '5' } };

test('a signal is accepted only once it is saved, and one that gets no turn is withdrawn', async () => {
  const signals = await openSignals({});
  const [post, get] = signals.routes;
  const [taken, ...held] = Array.from({ length: 100 }, (_, n) => post.answer(message(`s${n}`)));
  expect(await post.answer(message('more'))).toMatchObject({ status: 429, ...RETRY });
  signals.inbox.next.claim();
  for (const reply of held) expect(await reply).toMatchObject({ status: 503, ...RETRY });
  expect(await Promise.race([taken, Promise.resolve('unanswered')])).toBe('unanswered');
  expect(await signals.obey()).toEqual(['s0']);
  expect(await taken).toEqual({ status: 202 });
  expect(signals.inbox.next).toBeUndefined();

  const refused = post.answer(message('wrong'));
  signals.inbox.next.settle(new SignalRefused('No such table.'));
  expect((await refused).status).toBe(400);
  void post.answer(message('last'));
  expect(JSON.parse(get.answer().body).signals).toEqual([
    { id: 's0', type: 'execute-snapshot', state: 'obeyed' },
    { id: 'wrong', type: 'execute-snapshot', state: 'refused', reason: 'No such table.' },
    { id: 'last', type: 'execute-snapshot', state: 'waiting' },
  ]);
  await signals.close();
  expect(signals.logged.filter((line) => line.includes('send it again'))).toHaveLength(1);
});

test.for([
  ['snapshot', (gateway) => new BackfillFollower(gateway, { status() {} }).send({})],
  ['verify --repair', (gateway) => backfill(gateway, 'shop.items', undefined)],
])('`tailrace %s` offers its request again until it is saved', async ([, send]) => {
  let posts = 0;
  await send({
    get: async () => ({ isStreaming: true, tables: [] }),
    async post() {
      if (++posts < 3) throw new GatewayBusy('Not now.');
    },
  });
  expect(posts).toBe(3);
});
