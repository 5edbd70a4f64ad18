// What every state store must do. A store joins with a test file that calls `describeStore`.
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { until } from '../../../tools/support/until.js';
import type { StartService } from './driver.js';
import { describeElection } from './election.js';
import {
  LONG_LEASE,
  newPipeline,
  openStore,
  schemasOf,
  SHORT_LEASE,
  startWriter,
} from './harness.js';

/** `more` adds tests of the store's own, and is given what the suite's tests use. */
export function describeStore(
  name: string,
  start: StartService,
  { isShared = true, more = (_context) => {} } = {},
) {
  describe(`state in ${name}`, () => {
    const context = {
      service: undefined,
      pipeline: '',
      properties: (extra = {}, pipeline = context.pipeline) => ({
        ...context.service.properties(pipeline),
        ...SHORT_LEASE,
        ...extra,
      }),
      open: (extra = {}, pipeline = context.pipeline) =>
        openStore(context.properties(extra, pipeline), pipeline),
      async lead(extra = LONG_LEASE, pipeline = context.pipeline) {
        const store = await context.open(extra, pipeline);
        await store.acquire();
        await store.load();
        return store;
      },
      load: async (pipeline = context.pipeline) => (await context.open({}, pipeline)).load(),
    };
    beforeAll(async () => void (context.service = await start()));
    afterAll(() => context.service?.stop());
    beforeEach(() => {
      context.pipeline = newPipeline();
      context.service.proxy?.resume();
    });
    describeKeeping(context);
    if (isShared) describeElection(context);
    more(context);
  });
}

function describeKeeping(context) {
  const { open, lead, load } = context;
  const first = { position: { at: 1, key: "it's \\ 😀 \0 ?" }, schemas: { tables: ['a'] } };

  test('there is nothing before the first save, and then exactly the last', async () => {
    expect(await load()).toBeUndefined();
    const store = await lead();
    expect(store.lease.isValid()).toBe(true);
    expect(await load()).toBeUndefined();
    for (const checkpoint of [
      first,
      { ...first, position: 2 },
      { position: 3, schemas: [] },
      first,
    ]) {
      await store.save(checkpoint);
      expect(await load()).toEqual(checkpoint);
    }
    expect(store.logged).toEqual([]);
  });

  test('pipelines are apart, also those that differ only in case', async () => {
    const names = [`${context.pipeline}.a`, `${context.pipeline}.A`];
    for (const name of names)
      await (await lead(LONG_LEASE, name)).save({ ...first, position: name });
    for (const name of names) expect((await load(name)).position).toBe(name);
  });

  test('the schemas of 10,000 tables are written only when they change', async () => {
    const version = () => context.service.schemasVersion(context.pipeline);
    const schemas = schemasOf(10_000);
    const store = await lead();
    await store.save({ position: 1, schemas });
    const written = await version();
    await store.save({ position: 2, schemas });
    await store.close();
    const next = await open(LONG_LEASE);
    await next.acquire();
    const loaded = await next.load();
    expect(JSON.stringify(loaded) === JSON.stringify({ position: 2, schemas })).toBe(true);
    await next.save({ ...loaded, position: 3 });
    expect(await version()).toEqual(written);
    await next.save({ position: 4, schemas: schemas.slice(0, 1) });
    expect(await version()).not.toEqual(written);
  });

  test.each([
    ['a missing head', (service, pipeline) => service.remove(pipeline, 'head')],
    ['missing schemas', (service, pipeline) => service.remove(pipeline, 'schemas')],
    ['an empty head', (service, pipeline) => service.rewriteHead(pipeline, () => '')],
    [
      'an altered head',
      (service, pipeline) =>
        service.rewriteHead(pipeline, (text) => text.replace('"at":1', '"at":2')),
    ],
  ])('%s is an error, never a fresh start', async (_, damage) => {
    const store = await lead();
    await store.save(first);
    await store.close();
    await damage(context.service, context.pipeline);
    await expect(load()).rejects.toThrow('is damaged');
  });

  test('a second writer is refused, and a check disturbs nothing', async () => {
    await (await open()).check();
    expect(await load()).toBeUndefined();
    const store = await lead({ 'tailrace.state.lease.ms': 6000 });
    await store.save(first);
    await expect((await open()).acquire()).rejects.toThrow(
      `Another Tailrace (process ${process.pid} `,
    );
    await (await open()).check();
    expect(await load()).toEqual(first);
    await store.save({ ...first, position: 2 });
    expect((await load()).position).toBe(2);
  });

  test('SIGKILL while saving leaves the old checkpoint or the new one, as readers also see', async () => {
    const expectWhole = ({ position, schemas }) =>
      expect(schemas.since).toBe(position % 2 ? position : position - 1);
    const reader = await open();
    // The writer does nothing but save, so these only vary the step that it dies in.
    for (const delayMs of [0, 7, 19]) {
      const writer = startWriter(context.properties(), context.pipeline);
      await writer.until('some saves', () => writer.lines.length > 1);
      expectWhole(await reader.load());
      await sleep(delayMs);
      expect(await writer.kill('SIGKILL')).toBeNull();
      const confirmed = Number(writer.lines.at(-1));
      const loaded = await until('the last save', async () => {
        const checkpoint = await reader.load();
        return checkpoint.position >= confirmed && checkpoint;
      });
      expect(loaded.position).toBeLessThanOrEqual(confirmed + 1);
      expectWhole(loaded);
    }
    await (await lead()).save(first);
    expect(await load()).toEqual(first);
  });
}
