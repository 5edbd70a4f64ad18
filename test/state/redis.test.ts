import { expect, onTestFinished, test } from 'vitest';
import { writePemFiles } from '../../tools/servers/pem-files.js';
import { startProxy } from '../../tools/servers/proxy.js';
import { REDIS_PASSWORD, startRedis } from '../../tools/servers/redis.js';
import { tempDir } from '../../tools/support/cleanup.js';
import { freePort } from '../../tools/support/ports.js';
import { until } from '../../tools/support/until.js';
import { LONG_LEASE, SHORT_LEASE } from './suite/harness.js';
import { describeStore } from './suite/suite.js';

const R = 'debezium.source.offset.storage.redis.';
const keyOf = (pipeline) => `tailrace:state:${pipeline}`;
const checkpoint = { position: 1, schemas: ['a'] };

async function start() {
  const redis = await startRedis();
  const proxy = await startProxy(redis.port);
  const { client } = redis;
  return {
    redis,
    proxy,
    properties: () => ({
      'debezium.source.offset.storage': 'io.debezium.storage.redis.offset.RedisOffsetBackingStore',
      [`${R}address`]: `127.0.0.1:${proxy.port}`,
      [`${R}password`]: REDIS_PASSWORD,
    }),
    remove: (pipeline, part) => client.hdel(keyOf(pipeline), part === 'head' ? 'checkpoint' : part),
    rewriteHead: async (pipeline, edit) =>
      client.hset(
        keyOf(pipeline),
        'checkpoint',
        edit(await client.hget(keyOf(pipeline), 'checkpoint')),
      ),
    async schemasVersion(pipeline) {
      // Gzip ignores its time stamp, so one that is put there stays until the next write.
      const bytes = await client.hgetBuffer(keyOf(pipeline), 'schemas');
      if (bytes.readUInt32LE(4) === 0) bytes.writeUInt32LE(await client.incr('stamps'), 4);
      await client.hset(keyOf(pipeline), 'schemas', bytes);
      return bytes.readUInt32LE(4);
    },
    stop: () => Promise.all([proxy.stop(), redis.stop()]),
  };
}

async function another(args) {
  const redis = await startRedis(args);
  onTestFinished(redis.stop);
  return redis;
}

describeStore('Redis', start, {
  more(context) {
    const { open, lead, load } = context;
    const problemsOf = async (store) => (await store.check()).map(({ problem }) => problem);

    test('a leader puts back state that has vanished, with nothing new to save', async () => {
      const store = await lead(SHORT_LEASE);
      await store.save(checkpoint);
      await context.service.redis.client.del(keyOf(context.pipeline));
      expect(await until('the state', () => load())).toEqual(checkpoint);
      expect(store.logged.join()).toContain('has vanished');
    });

    test('a standby that has seen the state does not take its loss for a first run', async () => {
      const leader = await lead();
      await leader.save(checkpoint);
      const standby = await open(LONG_LEASE);
      await standby.load();
      await leader.close();
      await context.service.redis.client.del(keyOf(context.pipeline));
      await standby.acquire();
      await expect(standby.load()).rejects.toThrow('it has vanished');
    });

    test('a server that has gone back to older schemas is given the new ones again', async () => {
      const { client } = context.service.redis;
      const store = await lead();
      await store.save(checkpoint);
      const backup = await client.dumpBuffer(keyOf(context.pipeline));
      const schemas = ['a', 'b'];
      await store.save({ position: 2, schemas });
      await client.restore(keyOf(context.pipeline), 0, backup, 'REPLACE');
      await store.save({ position: 3, schemas });
      expect(await load()).toEqual({ position: 3, schemas });
    });

    test('a server that may evict or lose the state is warned of', async () => {
      expect(await problemsOf(await open())).toEqual([]);
      const { port } = await another(
        '--appendonly no --maxmemory 64mb --maxmemory-policy allkeys-lru'.split(' '),
      );
      expect(await problemsOf(await open({ [`${R}address`]: `127.0.0.1:${port}` }))).toEqual([
        expect.stringContaining('may evict'),
        expect.stringContaining('may lose'),
      ]);
    });

    test('with wait.enabled, nothing counts until a replica has it', async () => {
      const primary = await another(['--repl-diskless-sync-delay', '0']);
      const address = { ...LONG_LEASE, [`${R}address`]: `127.0.0.1:${primary.port}` };
      const waiting = { ...address, [`${R}wait.enabled`]: true };
      await expect((await open(waiting)).check()).rejects.toThrow('no replica has confirmed');
      const replica = await another([
        '--replicaof',
        '127.0.0.1',
        `${primary.port}`,
        '--masterauth',
        REDIS_PASSWORD,
      ]);
      await (await lead(waiting)).save(checkpoint);
      expect(await replica.client.hexists(keyOf(context.pipeline), 'checkpoint')).toBe(1);
      expect(await problemsOf(await open(address))).toEqual([expect.stringContaining('failover')]);
    });

    test('a user who lacks rights is told which, and they are enough', async () => {
      const { client } = context.service.redis;
      await client.acl('SETUSER', 'narrow', 'on', '>narrow-secret-1', '+info', '+eval', '~*');
      const login = { ...LONG_LEASE, [`${R}user`]: 'narrow', [`${R}password`]: 'narrow-secret-1' };
      const { remedy } = await (await open(login)).check().catch((error) => error);
      await client.acl('SETUSER', 'narrow', 'resetkeys', ...remedy.split('<user> ')[1].split(' '));
      const store = await lead(login);
      await store.check();
      for (const position of [1, 2]) await store.save({ ...checkpoint, position });
      expect((await load()).position).toBe(2);
      const stranger = await open({ [`${R}password`]: 'wrong-secret-1' });
      await expect(stranger.load()).rejects.toThrow(`Check ${R}user and .password`);
    });

    test('TLS, and a cluster, are reached by the keys of the sink', async () => {
      const { caFile, certFile, keyFile } = await writePemFiles(tempDir('pem'));
      const port = await freePort();
      const secure = `--tls-port ${port} --tls-cert-file ${certFile} --tls-key-file ${keyFile} --tls-auth-clients no`;
      await another(secure.split(' '));
      const cluster = await another([
        '--cluster-enabled',
        'yes',
        '--cluster-port',
        `${await freePort()}`,
        '--cluster-announce-ip',
        '127.0.0.1',
      ]);
      await cluster.client.call('CLUSTER', 'ADDSLOTSRANGE', 0, 16_383);
      await until('the cluster', async () =>
        (await cluster.client.cluster('INFO')).includes('state:ok'),
      );
      for (const keys of [
        { address: `127.0.0.1:${port}`, 'ssl.enabled': true, 'ssl.truststore.path': caFile },
        { address: `127.0.0.1:${cluster.port}`, 'cluster.enabled': true },
      ]) {
        const ofSink = Object.entries(keys).map(([key, value]) => [
          `debezium.sink.redis.${key}`,
          value,
        ]);
        const properties = {
          ...LONG_LEASE,
          [`${R}address`]: undefined,
          ...Object.fromEntries(ofSink),
        };
        await (await lead(properties)).save(checkpoint);
        const reader = await open(properties);
        expect([await reader.check(), await reader.load()]).toEqual([[], checkpoint]);
      }
    });
  },
});
