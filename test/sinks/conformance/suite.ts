// What every sink must do. A sink's test file calls `describeConformance` with its driver.
/* oxlint-disable vitest/no-conditional-tests, vitest/no-conditional-expect -- a driver says which scenarios apply */
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { FatalError, required } from '../../../src/index.js';
import { startProxy } from '../../../tools/servers/proxy.js';
import { tempDir } from '../../../tools/support/cleanup.js';
import { freePort } from '../../../tools/support/ports.js';
import { until } from '../../../tools/support/until.js';
import { change, NO_KEY, rowOf, rows, TOMBSTONE } from '../../engine/harness.js';
import { capturedTable, exampleProperties, WITHOUT_FORCED_EXIT } from './command.js';
import { type Driver, Inapplicable, SKIPPED, WRONG_SECRET } from './driver.js';
import { faultsIn } from './history.js';
import { startDelivering } from './in-process.js';

export { cannot, SKIPPED, WRONG_SECRET } from './driver.js';

const HOOKS = ['encodes', 'binary', 'crash', 'refusePart', 'oversizeBytes', 'wrongCredentials'];
const EVERY_BYTE = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));
const READ_BACK = { timeout: 30_000, interval: 50 };

export function describeConformance(driver: Driver) {
  const exemptions = HOOKS.flatMap((hook) => {
    if (!driver[hook]) throw new Error(`The driver must give ${hook}, or say why it cannot.`);
    return driver[hook] instanceof Inapplicable ? `no ${hook}: ${driver[hook].reason}` : [];
  });
  const name = [driver.sink, driver.variant].filter(Boolean).join(', ');
  const title = exemptions.length > 0 ? `${name} [${exemptions.join('; ')}]` : name;
  describe(`${title}`, () => {
    defineScenarios(driver);
  });
}

function defineScenarios(driver) {
  let proxy;
  beforeAll(async () => {
    const proxyPort = await freePort();
    proxy = await startProxy(await driver.start(proxyPort), proxyPort);
  });
  afterEach(() => proxy.resume());
  afterAll(async () => {
    await driver.stop();
    await proxy?.stop();
  });

  const applies = (hook) => !(driver[hook] instanceof Inapplicable);

  /** A topic of its own, with the properties that reach it. */
  async function destination() {
    const database = `c${randomBytes(4).toString('hex')}`;
    const topic = `t.${database}.orders`;
    const properties = { ...exampleProperties(driver.sink), ...(await driver.prepare(topic)) };
    const stored = async () => (await driver.read(topic)).map(rowOf);
    const { keepsLatestOnly } = driver;
    return {
      database,
      topic,
      properties,
      stored,
      changes: (list) => list.map((row) => change({ ...row, topic })),
      holds: (sent, { mayRepeat = false } = {}) =>
        expect
          .poll(
            async () => faultsIn(await stored(), sent, { keepsLatestOnly, mayRepeat }),
            READ_BACK,
          )
          .toEqual([]),
    };
  }

  /** Delivers some changes, so that what a test then breaks is a working connection. */
  async function warmedUp() {
    const target = await destination();
    const run = await startDelivering(target.properties);
    const sent = [];
    const feed = (count) => {
      const next = rows(sent.length, count, 20);
      sent.push(...next);
      run.feed(target.changes(next));
    };
    /** Leaves a batch on its way, with the server unable to answer. */
    const feedIntoStall = async (count) => {
      const attempts = run.attempts();
      proxy.stall();
      feed(count);
      await until('a send', () => run.attempts() > attempts);
    };
    feed(20);
    await run.delivered();
    return { ...target, run, sent, feed, feedIntoStall };
  }

  test('delivers each record once, across several batches', async () => {
    const { properties, changes, holds } = await destination();
    const run = await startDelivering(properties);
    for (const [from, count] of [
      [0, 1],
      [1, 549],
      [550, 50],
    ])
      run.feed(changes(rows(from, count)));
    expect(await run.finish()).toBeUndefined();
    expect(await run.position()).toBe(3);
    await holds(rows(0, 600));
  });

  test('keeps the changes of hot keys in order', async () => {
    const { properties, changes, holds } = await destination();
    const run = await startDelivering(properties);
    const sent = [...rows(0, 90, 3), ...rows(90, 30, 1)];
    run.feed(changes(sent));
    expect(await run.finish()).toBeUndefined();
    await holds(sent);
  });

  test('saves no position while the connection is stalled, and recovers when it is cut', async () => {
    const { run, sent, feed, feedIntoStall, holds } = await warmedUp();
    await feedIntoStall(40);
    feed(20);
    await until('the next batch to be read', () => run.taken() === 3);
    expect(await run.position()).toBe(1);
    proxy.cut();
    proxy.resume();
    await run.delivered();
    proxy.cut();
    feed(20);
    await run.delivered();
    await holds(sent, { mayRepeat: true });
  });

  test('stops when the server stays silent, and closes without it', async () => {
    const { run, feedIntoStall } = await warmedUp();
    run.setDeliveryTimeout(300);
    await feedIntoStall(5);
    const error = await run.finish();
    expect(error).toBeInstanceOf(FatalError);
    expect(error.message).toMatch(/did not confirm .*shop\.orders with key \{"id":\d\}/);
    expect(await run.position()).toBe(1);
    await run.close();
    proxy.cut();
  });

  if (applies('crash')) {
    test('loses nothing when the server is killed in mid-flight', async () => {
      const { run, sent, feed, feedIntoStall, holds } = await warmedUp();
      await driver.beforeCrash?.();
      await feedIntoStall(100);
      proxy.resume();
      const restarted = driver.crash();
      feed(40);
      await restarted;
      feed(20);
      expect(await run.finish()).toBeUndefined();
      await holds(sent, { mayRepeat: true });
    });
  }

  if (applies('refusePart')) {
    test('keeps each key in order when part of a batch is refused', async () => {
      const { topic, run, sent, feed, holds } = await warmedUp();
      const refused = await driver.refusePart(topic);
      feed(100);
      expect(await run.finish()).toBeUndefined();
      expect(await refused()).toBeGreaterThan(0);
      await holds(sent, { mayRepeat: true });
    });
  }

  if (applies('oversizeBytes')) {
    // Random, so that compression cannot make it fit.
    const oversize = () => ({
      id: 7,
      n: 21,
      note: randomBytes(driver.oversizeBytes).toString('base64').slice(0, driver.oversizeBytes),
    });

    test('stops at an oversize record, naming its table, key and size', async () => {
      const { run, changes } = await warmedUp();
      const row = oversize();
      run.feed(changes([row]));
      const error = await run.finish();
      expect(error).toBeInstanceOf(FatalError);
      expect(error.message).toMatch(/cannot accept .*shop\.orders with key \{"id":7\}.*\d+ bytes/);
      expect(error.message).not.toContain(row.note.slice(0, 20));
      expect(await run.position()).toBe(1);
    });

    test('sets an oversize record aside if told to, and carries on with its key', async () => {
      const { properties, changes, holds } = await destination();
      const file = path.join(tempDir('letters'), 'letters.jsonl');
      const run = await startDelivering({
        ...properties,
        'tailrace.dead.letter.type': 'file',
        'tailrace.dead.letter.file.path': file,
      });
      const [before, after] = [
        { id: 7, n: 20 },
        { id: 7, n: 22 },
      ];
      run.feed(changes([before, oversize(), after]));
      expect(await run.finish()).toBeUndefined();
      expect(await run.position()).toBe(1);
      await holds([before, after], { mayRepeat: true });
      const letter = JSON.parse(fs.readFileSync(file, 'utf8'));
      expect(letter).toMatchObject({ sink: driver.sink, table: 'shop.orders', key: '{"id":7}' });
      expect(rowOf(JSON.parse(letter.record))).toEqual({ id: 7, n: 21 });
    });
  }

  if (applies('wrongCredentials')) {
    test('stops on wrong credentials without showing them', async () => {
      const { properties, changes, stored } = await destination();
      const error = await startDelivering({ ...properties, ...driver.wrongCredentials() }).then(
        (run) => {
          run.feed(changes(rows(0, 3)));
          return run.finish();
        },
        (refusal) => refusal,
      );
      expect(error).toBeInstanceOf(FatalError);
      expect(error.message).not.toMatch(/did not confirm|cannot accept|The configuration has/);
      expect(error.message).not.toContain(WRONG_SECRET);
      expect(await stored()).toEqual([]);
    });
  }

  if (applies('encodes')) {
    test('encodes keys, headers, null keys and tombstones as documented', async () => {
      const { key, nullKey, tombstone, headers } = driver.encodes;
      const { topic, properties, changes } = await destination();
      const run = await startDelivering(properties);
      const trace = { name: 'trace', schema: required('string'), value: 'abc' };
      const note = 'naïve 🐟 "quoted"\n';
      run.feed(
        changes([
          { id: 1, n: 1, note, headers: [trace] },
          { id: 2, n: 2, ...NO_KEY },
          { id: 1, n: 3, ...TOMBSTONE },
        ]),
      );
      expect(await run.finish()).toBeUndefined();

      let arrived;
      const count = async () => (arrived = await driver.read(topic)).length;
      await expect.poll(count, READ_BACK).toBe(tombstone === SKIPPED ? 2 : 3);
      const [first, keyless] = [1, 2].map((n) =>
        arrived.find(({ value }) => String(value).includes(`"n":${n}`)),
      );
      expect(JSON.parse(String(first.value)).after.note).toBe(note);
      expect([first.key, keyless.key]).toEqual([key, nullKey]);
      expect(first.headers ?? {}).toEqual(headers ? expect.objectContaining(headers) : {});
      const rest = arrived.filter((message) => message !== first && message !== keyless);
      expect(rest.map((message) => [message.key, message.value?.toString() ?? null])).toEqual(
        tombstone === SKIPPED ? [] : [[key, tombstone]],
      );
    });
  }

  const valueConverter = {
    format: { content: 'binary', mediaType: 'application/octet-stream' },
    encoderFor: () => (_value, out) => (out.bytes(EVERY_BYTE), true),
  };

  if (driver.binary === 'refused') {
    test('refuses a binary format at start-up', async () => {
      const { properties } = await destination();
      await expect(startDelivering(properties, { valueConverter })).rejects.toThrow(/format/);
    });
  } else if (applies('binary')) {
    test('carries every byte of a binary format', async () => {
      const { topic, properties, changes } = await destination();
      const run = await startDelivering(properties, { valueConverter });
      run.feed(changes(rows(0, 1)));
      expect(await run.finish()).toBeUndefined();
      const values = async () => (await driver.read(topic)).map(({ value }) => Buffer.from(value));
      await expect.poll(values, READ_BACK).toEqual([EVERY_BYTE]);
    });
  }

  test('runs its example file, loses nothing when killed, and leaves no handle at shutdown', async () => {
    const { database, properties, stored, holds } = await destination();
    const table = await capturedTable(database, properties);
    const sent = rows(0, 80, 10);
    const arrives = (gateway, last) =>
      gateway.until(`change ${last}`, async () => (await stored()).some(({ n }) => n === last), {
        intervalMs: 100,
      });

    await table.write(sent.slice(0, 10));
    const killed = table.start();
    await arrives(killed, 9);
    // A change that is streamed proves that the snapshot is saved, and will not be taken again.
    await killed.until('the stream', () => /stream/i.test(killed.stderr));
    await table.write(sent.slice(10, 30));
    await arrives(killed, 29);
    proxy.stall();
    await table.write(sent.slice(30, 60));
    await killed.kill('SIGKILL');
    proxy.cut();
    proxy.resume();

    await table.write(sent.slice(60));
    const resumed = table.start({ nodeArgs: WITHOUT_FORCED_EXIT });
    await arrives(resumed, 79);
    resumed.signal('SIGTERM');
    await resumed.until('it to end by itself', () => !resumed.running);
    expect(resumed).toMatchObject({ exitCode: 0, stderr: expect.stringContaining('Stopped') });
    await holds(sent, { mayRepeat: true });
  });
}
