import { expect, test } from 'vitest';
import { FatalError } from '../../src/errors.js';
import { MemoryStore } from '../../src/state/memory-store.js';
import { until } from '../../tools/support/until.js';
import { change, startPipeline } from './harness.js';

/** Its lease falls into doubt during the first attempt, which the sink answers as `answer` says. */
function startDoubted(answer) {
  const losing = new AbortController();
  const state = { isValid: true, attempts: 0, renew: undefined, lose: (why) => losing.abort(why) };
  const lease = {
    lost: losing.signal,
    isValid: () => state.isValid,
    untilValid: () =>
      new Promise((resolve) => (state.renew = () => resolve((state.isValid = true)))),
  };
  const sink = {
    limits: { deliveryTimeoutMs: 0 },
    async send(messages, signal) {
      if (++state.attempts > 1) return [];
      state.isValid = false;
      return answer(messages, signal);
    },
  };
  const store = Object.assign(new MemoryStore(), { isShared: true, lease });
  const run = startPipeline({ sinks: [{ name: 'fake', sink }], store });
  run.feed([change({ id: 1, n: 1 })]);
  return { state, run };
}

test('a retry waits until the lease is valid again', async () => {
  const { state, run } = startDoubted((messages) => [
    { verdict: 'retry', messages, reason: 'busy' },
  ]);
  await until('the wait for the lease', () => state.renew);
  expect(state.attempts).toBe(1);
  state.renew();
  await run.delivered();
  expect(state.attempts).toBe(2);
});

test('the loss of the lease aborts a send that is under way', async () => {
  let sending;
  const { state, run } = startDoubted((_, signal) => new Promise(() => (sending = signal)));
  await until('the send', () => sending);
  const loss = new FatalError('Another has taken over.');
  state.lose(loss);
  expect([sending.reason, await run.finish()]).toEqual([loss, loss]);
  expect(await run.position()).toBe(0);
});
