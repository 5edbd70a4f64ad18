import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { REDIS_PASSWORD, startRedis } from '../../../tools/servers/redis.js';
import { freePort } from '../../../tools/support/ports.js';
import { until } from '../../../tools/support/until.js';
import { change, rows } from '../../engine/harness.js';
import { exampleProperties } from '../conformance/command.js';
import { startDelivering } from '../conformance/in-process.js';
import { cannot, describeConformance, WRONG_SECRET } from '../conformance/suite.js';

const reach = (port, more = {}) => ({
  ...exampleProperties('redis'),
  'debezium.sink.redis.address': `127.0.0.1:${port}`,
  'debezium.sink.redis.password': REDIS_PASSWORD,
  ...Object.fromEntries(
    Object.entries(more).map(([key, value]) => [`debezium.sink.redis.${key}`, value]),
  ),
});

let redis;
let proxied;

describeConformance({
  sink: 'redis',
  async start(proxyPort) {
    proxied = proxyPort;
    redis = await startRedis();
    return redis.port;
  },
  stop: () => redis.stop(),
  prepare: () => reach(proxied),
  async read(topic) {
    const entries = await redis.client.xrangeBuffer(topic, '-', '+');
    return entries.map(([, [, key, , value, name, header]]) => ({
      key: String(key),
      value,
      headers: name ? { [String(name)]: String(header) } : {},
    }));
  },
  encodes: {
    key: '{"id":1}',
    nullKey: 'default',
    tombstone: 'default',
    headers: { TRACE: '"abc"' },
  },
  binary: 'carried',
  crash: () => redis.crash(),
  refusePart: cannot('a batch is one transaction'),
  oversizeBytes: cannot('its limit of 512 MB is too large to try'),
  wrongCredentials: () => ({ 'debezium.sink.redis.password': WRONG_SECRET }),
});

describe('redis', () => {
  let server;
  beforeAll(async () => {
    server = await startRedis();
  });
  afterAll(() => server.stop());

  const changes = (topic, count) => rows(0, count).map((row) => change({ ...row, topic }));

  test('names the only field by the key, and leaves heartbeats out, by default', async () => {
    const run = await startDelivering(reach(server.port, { 'message.format': undefined }));
    run.feed([
      ...changes('compact', 1),
      change({ id: 1, n: 1, topic: 'beats', kind: 'heartbeat' }),
    ]);
    expect(await run.finish()).toBeUndefined();
    const [[, fields]] = await server.client.xrange('compact', '-', '+');
    expect(fields).toEqual(['{"id":0}', expect.stringContaining('"after":{"id":0,')]);
    expect(await server.client.exists('beats')).toBe(0);
  });

  test('stores nothing while the server is out of memory, and everything once afterwards', async () => {
    const run = await startDelivering(reach(server.port));
    await server.client.config('SET', 'maxmemory', '1');
    run.feed(changes('full', 50));
    await until('a second attempt', () => run.attempts() > 1);
    await server.client.config('SET', 'maxmemory', '0');
    expect(await run.finish()).toBeUndefined();
    expect(await server.client.xlen('full')).toBe(50);
  });

  test('pauses above the memory limit', async () => {
    await server.client.set('ballast', Buffer.alloc(30 << 20));
    const run = await startDelivering(reach(server.port, { 'memory.limit.mb': 20 }));
    run.feed(changes('limited', 5));
    await until('a second attempt', () => run.attempts() > 1);
    expect(await server.client.xlen('limited')).toBe(0);
    await server.client.del('ballast');
    expect(await run.finish()).toBeUndefined();
    expect(await server.client.xlen('limited')).toBe(5);
  });

  test('stops if a topic names a key that is not a stream', async () => {
    await server.client.set('taken', 'text');
    const run = await startDelivering(reach(server.port));
    run.feed(changes('taken', 1));
    expect((await run.finish()).message).toMatch(/WRONGTYPE.*remove or rename it/);
    expect(await run.position()).toBeFalsy();
  });

  test('confirms only once a replica has the batch, if asked', async () => {
    const run = await startDelivering(reach(server.port, { 'wait.enabled': true }));
    run.feed(changes('mirrored', 3));
    await until('the entries', () => server.client.xlen('mirrored'));
    expect(await run.position()).toBeFalsy();
    await server.client.config('SET', 'repl-diskless-sync-delay', '0');
    const replica = await startRedis([
      '--replicaof',
      '127.0.0.1',
      `${server.port}`,
      '--masterauth',
      REDIS_PASSWORD,
    ]);
    onTestFinished(() => replica.stop());
    expect(await run.finish()).toBeUndefined();
    expect(await replica.client.xlen('mirrored')).toBe(3);
  });

  test('writes streams of different slots to a cluster, and stops if not told that it is one', async () => {
    const clustered = ['--cluster-enabled', 'yes', '--cluster-port', `${await freePort()}`];
    const node = await startRedis([...clustered, '--cluster-announce-ip', '127.0.0.1']);
    onTestFinished(() => node.stop());
    await node.client.cluster('ADDSLOTSRANGE', 0, 16_383);
    await until('the cluster', async () =>
      (await node.client.cluster('INFO')).includes('state:ok'),
    );
    const run = await startDelivering(reach(node.port, { 'cluster.enabled': true }));
    run.feed([...changes('one', 4), ...changes('two', 6)]);
    expect(await run.finish()).toBeUndefined();
    expect([await node.client.xlen('one'), await node.client.xlen('two')]).toEqual([4, 6]);

    const unaware = await startDelivering(reach(node.port));
    unaware.feed([...changes('one', 1), ...changes('two', 1)]);
    expect((await unaware.finish()).message).toContain('cluster.enabled=true');
  });
});
