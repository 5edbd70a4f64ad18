import path from 'node:path';
import { expect, test } from 'vitest';
import { configureStore, stateOptions } from '../../src/state/index.js';
import { S, settingsOf } from '../config/fixture.js';

async function storeOf(...lines) {
  const settings = settingsOf(lines.map((line) => S + line).join('\n'));
  const values = settings.read(stateOptions);
  const createStore = await configureStore(settings, values);
  settings.assertValid();
  return createStore({ pipeline: 'shop' });
}

test('by default, state is under data/', async () => {
  expect((await storeOf()).location).toBe(
    path.resolve('data/offsets.dat.tailrace-shop.checkpoint.json'),
  );
});

test.each([
  ['kafka.history.KafkaSchemaHistory', 'kafka.bootstrap.servers=k:9092'],
  ['kafka.history.KafkaSchemaHistory', 'producer.sasl.jaas.config=x'],
  ['redis.history.RedisSchemaHistory', 'redis.address=r:6379'],
  ['jdbc.history.JdbcSchemaHistory', 'jdbc.connection.url=jdbc:x'],
])('offsets in a file go with the history %s', async (name, setting) => {
  const store = await storeOf(
    'offset.storage.file.filename=/state/o.dat',
    `schema.history.internal=io.debezium.storage.${name}`,
    `schema.history.internal.${setting}`,
  );
  expect(store.location).toBe('/state/o.dat.tailrace-shop.checkpoint.json');
});

test.each([
  [
    'redis.offset.RedisOffsetBackingStore',
    'offset.storage.redis.address=127.0.0.1:1',
    'the Redis key tailrace:state:shop',
  ],
  [
    'jdbc.offset.JdbcOffsetBackingStore',
    'offset.storage.jdbc.connection.url=jdbc:mysql://127.0.0.1:1/meta',
    'the table meta.tailrace_state (pipeline shop)',
  ],
])('%s holds our own state too, and needs no file', async (name, address, location) => {
  const store = await storeOf(`offset.storage=io.debezium.storage.${name}`, address);
  expect(store).toMatchObject({ location, isShared: true });
});

test('the memory store keeps a checkpoint only while it lives', async () => {
  const lines = [
    'offset.storage=org.apache.kafka.connect.storage.MemoryOffsetBackingStore',
    'schema.history.internal=io.debezium.relational.history.MemorySchemaHistory',
  ];
  const store = await storeOf(...lines);
  await store.acquire();
  await store.save({ position: 1, schemas: 2 });
  expect(await store.load()).toEqual({ position: 1, schemas: 2 });
  expect(await (await storeOf(...lines)).load()).toBeUndefined();
});
