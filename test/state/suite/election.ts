import { expect, test } from 'vitest';
import { until } from '../../../tools/support/until.js';
import { LONG_LEASE, SHORT_LEASE, standBy, startWriter } from './harness.js';

/** The part of the suite for shared stores. */
export function describeElection(context) {
  const { open, lead, load } = context;
  const checkpoint = { position: 1, schemas: { tables: [] } };

  test('one of several replicas leads, and hands over when it closes', async () => {
    const stores = await Promise.all([1, 2, 3].map(() => open(LONG_LEASE)));
    const replicas = stores.map((store) => ({ store, standby: standBy(store) }));
    for (let position = 1; replicas.length > 0; position++) {
      await until('an election', () =>
        replicas.every(({ standby }) => standby.hasWon || standby.leaders.length > 0),
      );
      const leader = await until('a leader', () => replicas.find(({ standby }) => standby.hasWon));
      expect((await leader.store.load())?.position ?? 0).toBe(position - 1);
      await leader.store.save({ ...checkpoint, position });
      expect(replicas.filter(({ store }) => store.lease.isValid())).toEqual([leader]);
      await leader.store.close();
      expect(leader.store.lease.isValid()).toBe(false);
      replicas.splice(replicas.indexOf(leader), 1);
    }
  });

  test('a standby names the leader, and can stop waiting', async () => {
    const leader = await lead();
    const store = await open();
    const standby = standBy(store);
    await until('its wait', () => standby.leaders.length > 0);
    expect(standby.leaders[0]).toMatch(new RegExp(`^process ${process.pid} on \\S+$`));
    standby.stop.abort(new Error('Enough.'));
    await expect(standby.won).rejects.toThrow('Enough.');
    await store.close();
    await leader.save(checkpoint);
    expect(await load()).toEqual(checkpoint);
  });

  test.each([
    ['refuses connections', (proxy) => proxy.cut({ refuse: true })],
    ['is silent', (proxy) => proxy.stall()],
  ])('while the store %s, the lease is in doubt and a save waits', async (_, interrupt) => {
    const store = await lead(SHORT_LEASE);
    await store.save(checkpoint);
    interrupt(context.service.proxy);
    const next = { position: 2, schemas: { tables: ['a'] } };
    const saving = store.save(next);
    await until('the lease to be in doubt', () => !store.lease.isValid());
    context.service.proxy.resume();
    await saving;
    await store.lease.untilValid(new AbortController().signal);
    expect(store.lease.lost.aborted).toBe(false);
    expect(await load()).toEqual(next);
  });

  test('an outage that passes its limit loses the lease', async () => {
    const store = await lead({ ...SHORT_LEASE, 'tailrace.state.outage.timeout.ms': 300 });
    context.service.proxy.cut({ refuse: true });
    await until('the loss', () => store.lease.lost.aborted);
    expect(store.lease.lost.reason.message).toContain('tailrace.state.outage.timeout.ms');
    await expect(store.save(checkpoint)).rejects.toBe(store.lease.lost.reason);
  });

  test('a writer that was frozen while saving is fenced', async () => {
    const writer = startWriter(context.properties(), context.pipeline);
    await writer.until('some saves', () => writer.lines.length > 1);
    writer.signal('SIGSTOP');
    const successor = await open(LONG_LEASE);
    await standBy(successor).won;
    const inherited = await successor.load();
    writer.signal('SIGCONT');
    expect(await writer.exited).toBe(1);
    expect(writer.stderr).toContain(`Another Tailrace (process ${process.pid} on `);
    expect(Number(writer.lines.at(-1))).toBeLessThanOrEqual(inherited.position);
    expect(await load()).toEqual(inherited);
    await successor.save({ ...inherited, position: 0 });
    expect(await load()).toEqual({ ...inherited, position: 0 });
  });
}
