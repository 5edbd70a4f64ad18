import { CompressionTypes, Partitioners } from 'kafkajs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { kafkaProperties } from '../../tools/gateway.js';
import { startKafka } from '../../tools/servers/kafka.js';
import { until } from '../../tools/support/until.js';
import { series, useMysql } from '../e2e/harness.js';
import { readTopic } from '../sinks/kafka/harness.js';
import { Audited, DIFFERS, EQUAL, ITEMS, keepWriting, NOT_VERIFIED, unwrap } from './harness.js';
import { scenarios, unlogged } from './scenarios.js';

const mysql = useMysql();
let kafka;
let producer;
const createPartitioner = Partitioners.DefaultPartitioner;
beforeAll(async () => {
  kafka = await startKafka({ config: { 'num.partitions': 3 } });
  producer = kafka.client.producer({ createPartitioner });
  await producer.connect();
});
afterAll(async () => {
  await producer?.disconnect();
  await kafka?.stop();
});

const forged = (id) => ({
  key: JSON.stringify({ id }),
  value: JSON.stringify({ before: null, after: { id, note: 'tampered' }, op: 'u' }),
});

scenarios(mysql, {
  properties: () => kafkaProperties(kafka),
  damage: (prefix) =>
    producer.send({
      topic: `${prefix}.shop.items`,
      compression: CompressionTypes.GZIP,
      messages: [{ key: '{"id":3}', value: null }, forged(5), forged(900)],
    }),
});

async function delivered(sql, properties = {}) {
  await mysql.shop(sql);
  const deployment = new Audited(mysql, { ...kafkaProperties(kafka), ...properties });
  await deployment.catchUp();
  return deployment;
}

const CHANGES = `UPDATE items SET id = 21 WHERE id = 20; DELETE FROM items WHERE id = 19;
  UPDATE items SET note = 'new' WHERE id = 18`;
const DAMAGE = unlogged(`INSERT INTO items VALUES (30, 'x'); DELETE FROM items WHERE id = 4;
  UPDATE items SET note = 'y' WHERE id = 6`);

test.each([
  ['exactly-once delivery', { 'tailrace.delivery': 'exactly-once' }],
  [
    'schemas, no tombstones and transaction metadata',
    {
      'debezium.format.schemas.enable': true,
      'tombstones.on.delete': false,
      'provide.transaction.metadata': true,
      'include.schema.changes': true,
      'tailrace.topic.ddl.with.table': true,
    },
  ],
  [
    'unwrapped rows with added fields, under bare keys',
    {
      ...unwrap({ 'add.fields': 'op,table,source.ts_ms,snapshot' }),
      'debezium.format.value.schemas.enable': true,
      'debezium.transforms': 'unwrap,bare',
      'debezium.transforms.bare.type': 'ExtractField$Key',
      'debezium.transforms.bare.field': 'id',
    },
  ],
  [
    'flattened envelopes and a row filter',
    {
      'debezium.transforms': 'flat',
      'debezium.transforms.flat.type': 'Flatten$Value',
      'tombstones.on.delete': false,
      'tailrace.row.filter.shop.items': 'id <> 2',
    },
  ],
])('with %s, differences are found and repaired', async (_, properties) => {
  await mysql.shop(ITEMS);
  const deployment = new Audited(mysql, { ...kafkaProperties(kafka), ...properties });
  await deployment.stream();
  await mysql.shop(`${CHANGES}; ${DAMAGE}`);
  await keepWriting(mysql, (n) => `UPDATE items SET note = 'hot ${n}' WHERE id = 1`);
  expect(await deployment.verify(['--repair'])).toMatchObject({
    code: EQUAL,
    text: expect.stringMatching(/1 missing, 1 stale, 1 surplus.*has sent 2 rows, 1 delete\./s),
  });
});

test('a hashed key is repaired but never shown, and a masked or excluded column is not compared', async () => {
  await mysql.shop(`CREATE TABLE people (email VARCHAR(80) PRIMARY KEY, pin CHAR(4), card INT, age INT);
    INSERT INTO people VALUES ('a@x', '1111', 1, 1), ('b@x', '2222', 2, 2), ('c@x', '3333', 3, 3)`);
  const deployment = new Audited(mysql, {
    ...kafkaProperties(kafka),
    'column.mask.hash.v2.SHA-256.with.salt.pepper': 'shop.people.email',
    'column.mask.with.4.chars': 'shop.people.pin',
    'column.exclude.list': 'shop.people.card',
    'tombstones.on.delete': false,
  });
  await deployment.stream();
  await mysql.shop(
    unlogged(`UPDATE people SET pin = '0000', card = 0 WHERE age = 1;
      DELETE FROM people WHERE age = 2; UPDATE people SET age = 4 WHERE age = 3`),
  );
  const { code, text } = await deployment.verify(['--repair']);
  expect(text).toContain('1 stale, 1 surplus\nstale 1 key (withheld)\nsurplus 1 key (withheld)\n');
  expect(text).toContain('has sent 0 rows, 1 delete, all of shop.people.');
  expect(code).toBe(EQUAL);
  const sent = await readTopic(kafka, `${deployment.prefix}.shop.people`);
  const deletes = sent.filter(({ value }) => JSON.parse(value).op === 'd');
  expect(deletes.map(({ value }) => JSON.parse(value).before)).toEqual([
    { email: JSON.parse(deletes[0].key).email, pin: null, age: null },
  ]);
});

test('tables that share a compacted topic are judged together, and a truncate voids only its own', async () => {
  await mysql.shop(
    `${ITEMS} CREATE TABLE items_2 LIKE items; INSERT INTO items_2 SELECT * FROM items`,
  );
  const deployment = new Audited(mysql, {
    ...kafkaProperties(kafka),
    'debezium.transforms': 'merge',
    'debezium.transforms.merge.type': 'ByLogicalTableRouter',
    'debezium.transforms.merge.topic.regex': '(.*)[.]items.*',
    'debezium.transforms.merge.topic.replacement': '$1.all',
  });
  const configEntries = [{ name: 'cleanup.policy', value: 'compact' }];
  await kafka.admin.createTopics({
    topics: [{ topic: `${deployment.prefix}.shop.all`, numPartitions: 3, configEntries }],
  });
  await deployment.stream();
  await mysql.shop(`INSERT INTO items VALUES (40, 'gone'); TRUNCATE items;
    INSERT INTO items VALUES (1, 'kept'), (2, 'kept'), (3, 'kept'), (50, 'kept')`);
  await mysql.shop(unlogged('DELETE FROM items_2 WHERE id = 1'));
  const { code, text } = await deployment.verify(['--repair', 'shop.items']);
  expect(text).toMatch(/^differs shop.items, shop.items_2 in topic .*all: 23 rows, 1 surplus\b/);
  expect(text).toMatch(/surplus {"id":1,"__dbz__physicalTableIdentifier":".*items_2"}/);
  expect(code).toBe(EQUAL);
});

test('an aborted transaction is passed over, and a key may move to a new partition', async () => {
  const deployment = await delivered(ITEMS);
  const topic = `${deployment.prefix}.shop.items`;
  const transactional = kafka.client.producer({ createPartitioner, transactionalId: topic });
  await transactional.connect();
  const transaction = await transactional.transaction();
  await transaction.send({ topic, messages: [forged(900)] });
  await transaction.abort();
  await transactional.disconnect();

  await kafka.admin.createPartitions({ topicPartitions: [{ topic, count: 7 }] });
  await until('the partitions', async () => {
    const offsets = await kafka.admin.fetchTopicOffsets(topic).catch(() => []);
    return offsets.length === 7;
  });
  await mysql.shop(
    "UPDATE items SET note = 'moved' WHERE id <= 12; DELETE FROM items WHERE id > 12",
  );
  await deployment.catchUp();
  expect(await deployment.verify()).toMatchObject({ code: EQUAL });
});

test('more keys than fit are compared in passes, and repaired in many requests', async () => {
  await mysql.shop(`CREATE TABLE items (id INT PRIMARY KEY, n INT); CREATE TABLE unused LIKE items;
    INSERT INTO items VALUES (-1, 0)`);
  const deployment = new Audited(mysql, kafkaProperties(kafka));
  await deployment.stream();
  await mysql.shop(`TRUNCATE items; INSERT INTO items SELECT n, 0 FROM ${series(1, 40_000)}`);
  await mysql.shop(
    unlogged(`DELETE FROM items WHERE id <= 20000; UPDATE items SET n = 1 WHERE id <= 25000;
      INSERT INTO items SELECT n, 0 FROM ${series(50_001, 56_000)}`),
  );
  const { code, text, log } = await deployment.verify(['--repair', '--memory', '1', '--keys', '0']);
  expect(text).toContain('26,000 rows, 6,000 missing, 5,000 stale, 20,000 surplus');
  expect(text).toContain('has sent 11,000 rows, 20,000 deletes.');
  expect(text).toContain('Tables: 2 equal');
  expect(log).toContain('% of the keys are compared');
  expect(code).toBe(EQUAL);
});

test('rows that retention may have removed are not verified, while a wrong one still differs', async () => {
  const deployment = await delivered(ITEMS);
  const topic = `${deployment.prefix}.shop.items`;
  // The client deletes only from a topic that it has looked up.
  await kafka.admin.fetchTopicOffsets(topic);
  await kafka.admin.deleteTopicRecords({ topic, partitions: [{ partition: 0, offset: '2' }] });
  expect(await deployment.verify()).toMatchObject({
    code: NOT_VERIFIED,
    text: expect.stringContaining('so 2 rows that it lacks may have been delivered'),
  });
  await producer.send({ topic, messages: [{ key: '{"id":900}', value: '{"after": {"id' }] });
  expect(await deployment.verify()).toMatchObject({ code: DIFFERS });
});

test('a configuration that leaves no copy to compare with is refused', async () => {
  const deployment = await delivered(ITEMS);
  const refusals = [
    [
      deployment.transform(
        'return record.value ? withValue(record, { ...plainValue(record), seen: Date.now() }) : record',
      ),
      'another record of the same row each time',
    ],
    [{ 'debezium.format.value': 'cloudevents' }, 'values in the format json'],
    [{ 'debezium.sink.type': 'stdout' }, 'The stdout sink cannot be read back'],
    [{ 'skipped.operations': 'd' }, 'skipped.operations leaves out'],
    [unwrap({ 'delete.tombstone.handling.mode': 'drop' }), 'Its deletes do not reach the sink'],
    [unwrap({ 'route.by.field': 'note' }), 'routed by what they hold'],
    [
      deployment.transform('return plainKey(record).id === 9 ? null : record'),
      'drops or multiplies',
    ],
    [
      deployment.transform(
        'return record.value ? withValue(record, { all: JSON.stringify(plainValue(record), (_, v) => typeof v === "bigint" ? 0 : v) }) : record',
      ),
      'depend on both the row and the change',
    ],
  ];
  for (const [properties, reason] of refusals) {
    expect(await deployment.verify([], properties)).toMatchObject({
      code: NOT_VERIFIED,
      text: expect.stringContaining(reason),
    });
  }
});
