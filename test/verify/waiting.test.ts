import { afterEach, expect, test, vi } from 'vitest';
import { DeliveryWatch } from '../../src/verify/delivery-watch.js';
import { RepairDesk } from '../../src/verify/repair/desk.js';
import { Truncates } from '../../src/verify/copies/truncates.js';

afterEach(() => vi.useRealTimers());

test('a gateway that moves but does not arrive is said to lag', async () => {
  let position = 0;
  const store = { load: async () => ({ position: position++ }) };
  const audit = {
    async *changes() {
      yield { records: [] };
    },
  };
  const watch = new DeliveryWatch(store, audit, { waitMs: 250, saveIntervalMs: 0 });
  await expect(watch.untilPast(Infinity, () => true)).rejects.toThrow(/lags.*raise --wait/);
});

test('a truncate in the same millisecond as a row is ordered by the source', () => {
  const message = (op, pos) => ({
    key: op === 't' ? null : Buffer.from('1'),
    value: Buffer.from(JSON.stringify({ op, source: { db: 'shop', table: 'items', pos } })),
    timestamp: 5,
  });
  const truncates = new Truncates(['shop.items'], (one, other) => one.pos <= other.pos);
  expect(truncates.note(message('t', 20))).toBe(true);
  expect([10, 30].map((pos) => truncates.voids(message('c', pos)))).toEqual([true, false]);
});

/** A desk before a source that yields one batch when told to. */
function desk() {
  const table = {
    keyFields: [{ name: 'id', schema: { type: 'int32' } }],
    deletion: ([id]) => [`delete ${id}`],
  };
  let arrive;
  const source = {
    auditing: async () => ({ tableAt: (_, name) => (name === 'shop.items' ? table : undefined) }),
    async *read() {
      yield await new Promise((resolve) => (arrive = resolve));
    },
  };
  const repairs = new RepairDesk(source);
  const { signal } = new AbortController();
  const batches = repairs.serving({ source }).source.read('saved', { signal });
  const [hold, remove] = repairs.routes.map((route) => async (content) => {
    const { status, body } = await route.answer(JSON.stringify(content));
    return { status, ...JSON.parse(body) };
  });
  const change = () => arrive({ records: ['change'], checkpoint: 'later' });
  return { batches, hold, remove, change };
}

const deletes = [{ table: 'shop.items', key: ['7'] }];

test('a change that arrives during a hold follows its deletes', async () => {
  const { batches, hold, remove, change } = desk();
  const first = batches.next();
  const granted = await hold();
  change();
  const answer = remove({ ...granted, deletes });
  expect((await first).value).toEqual({
    records: ['delete 7'],
    checkpoint: 'saved',
    mustSave: true,
  });
  expect((await batches.next()).value.records).toEqual(['change']);
  expect(await answer).toEqual({ status: 200, delivered: true });
});

test('deletes that the pipeline gives up on are reported as not delivered', async () => {
  const { batches, hold, remove } = desk();
  const first = batches.next();
  const answer = remove({ ...(await hold()), deletes });
  await first;
  await batches.return();
  expect(await answer).toEqual({ status: 200, delivered: false });
});

test('a hold runs out, and its deletes are then refused', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  const { batches, hold, remove, change } = desk();
  const first = batches.next();
  const granted = await hold();
  change();
  vi.advanceTimersByTime(5000);
  expect((await first).value.records).toEqual(['change']);
  expect(await remove({ ...granted, deletes })).toEqual({ status: 200, delivered: false });
});

test.each([
  [[{ table: 'shop.other', key: ['7'] }]],
  [[{ table: 'shop.items', key: ['"seven"'] }]],
  [[{ table: 'shop.items', key: [] }]],
  ['all'],
])('the deletes %j are refused', async (bad) => {
  const { batches, hold, remove } = desk();
  void batches.next();
  expect(await remove({ ...(await hold()), deletes: bad })).toMatchObject({ status: 400 });
});
