// The stores are filled here, in the layout that Debezium gives them, with records that it wrote.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startMysql } from '../../../tools/servers/mysql.js';
import * as postgresql from '../../../tools/servers/postgresql.js';
import { REDIS_PASSWORD, startRedis } from '../../../tools/servers/redis.js';
import { find, keyOf, recorded } from './harness.js';

const lines = recorded('history.dat').toString().trim().split('\n');
const stateOf = (texts) => ({ offset: { pos: 7 }, history: texts.map((text) => JSON.parse(text)) });

describe('Redis', () => {
  const many = Array.from({ length: 450 }, (_, index) => lines[index % lines.length]);
  let redis;
  beforeAll(async () => {
    redis = await startRedis();
    const fill = redis.client
      .pipeline()
      .hset('metadata:debezium:offsets', keyOf('redis'), '{"pos":7}');
    for (const line of many) fill.xadd('metadata:debezium:schema_history', '*', 'schema', line);
    await fill.exec();
  });
  afterAll(() => redis?.stop());

  const findWith = (more = {}) =>
    find({
      'offset.storage': 'io.debezium.storage.redis.offset.RedisOffsetBackingStore',
      'schema.history.internal': 'io.debezium.storage.redis.history.RedisSchemaHistory',
      'debezium.sink.redis.address': `127.0.0.1:${redis.port}`,
      'debezium.sink.redis.password': REDIS_PASSWORD,
      ...more,
    });

  test("is reached with the sink's keys", async () => {
    expect(await findWith()).toEqual(stateOf(many));
  });

  test.each([
    ['password', 'wrong-secret-1', 'WRONGPASS'],
    ['db.index', 99, 'out of range'],
    ['key', 'metadata:debezium:schema_history', 'WRONGTYPE'],
  ])("the store's own %s wins, and a wrong one is an error", async (key, value, answer) => {
    await expect(findWith({ [`offset.storage.redis.${key}`]: value })).rejects.toThrow(answer);
  });

  test('keys that do not exist are a first run', async () => {
    const keys = { 'offset.storage.redis.key': 'a', 'schema.history.internal.redis.key': 'b' };
    expect(await findWith(keys)).toBeUndefined();
  });
});

async function onMariaDb() {
  const server = await startMysql({ version: 'mariadb-11.8' });
  await server.sql('CREATE DATABASE state');
  const url = `jdbc:mysql://127.0.0.1:${server.port}/state`;
  return {
    stop: server.stop,
    sql: (text) => server.sql(text, 'state'),
    login: { url, user: 'root' },
  };
}

async function onPostgresql() {
  const { stop, sql, port } = await postgresql.startPostgresql();
  const { POSTGRESQL_USER: user, POSTGRESQL_PASSWORD: password } = postgresql;
  return {
    stop,
    sql,
    login: { url: `jdbc:postgresql://127.0.0.1:${port}/postgres`, user, password },
  };
}

describe.each([
  ['MariaDB', onMariaDb],
  ['PostgreSQL', onPostgresql],
])('tables in %s', (_, start) => {
  const plain = lines.filter((line) => !/['\\]/.test(line));
  let database;
  beforeAll(async () => {
    database = await start();
    const order = 'record_insert_ts TIMESTAMP NOT NULL, record_insert_seq INTEGER NOT NULL';
    const at = "'2024-01-01 00:00:00'";
    const parts = plain.flatMap((line, index) =>
      line
        .match(/.{1,100}/g)
        .map((part, n) => `('${index}-${n}', '${part}', ${n}, ${at}, ${index})`),
    );
    await database.sql(`
      CREATE TABLE debezium_offset_storage (id VARCHAR(36), offset_key TEXT, offset_val TEXT, ${order});
      INSERT INTO debezium_offset_storage VALUES
        ('a', '${keyOf('http')}', '{"pos":7}', ${at}, 2), ('b', '${keyOf('http')}', '{"pos":6}', ${at}, 1);
      CREATE TABLE history (id VARCHAR(36), history_data TEXT, history_data_seq INTEGER, ${order});
      INSERT INTO history VALUES ${parts.toReversed().join()}`);
  });
  afterAll(() => database?.stop());

  const findWith = (more) => {
    // The offsets' keys are spelt as they are today, and the history's as in Debezium 3.0.
    const login = Object.entries(database.login).flatMap(([key, value]) => [
      [`offset.storage.jdbc.connection.${key}`, value],
      [`schema.history.internal.jdbc.${key}`, value],
    ]);
    return find({
      'offset.storage': 'io.debezium.storage.jdbc.offset.JdbcOffsetBackingStore',
      'schema.history.internal': 'io.debezium.storage.jdbc.history.JdbcSchemaHistory',
      ...Object.fromEntries(login),
      ...more,
    });
  };

  test('are read in order, with the parts of each record joined', async () => {
    expect(plain.length).toBeGreaterThan(2);
    const table = { 'schema.history.internal.jdbc.schema.history.table.name': 'history' };
    expect(await findWith(table)).toEqual(stateOf(plain));
  });

  test('that do not exist are a first run, and any other failure is an error', async () => {
    const named = (name) => findWith({ 'offset.storage.jdbc.table.name': name });
    expect(await named('absent')).toBeUndefined();
    await expect(named('history')).rejects.toThrow("Cannot read Debezium's state in the table");
    await expect(named('two words')).rejects.toThrow("a table's name");
  });
});
