import fs from 'node:fs';
import { HTTP } from 'cloudevents';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { optional, required, structSchema } from '../../src/index.js';
import { consume } from '../../tools/consumer/consumer.js';
import { startDebezium } from '../../tools/debezium/debezium.js';
import { captureProperties } from '../../tools/gateway.js';
import { startMysql } from '../../tools/servers/mysql.js';
import { startRegistry } from '../../tools/servers/registry.js';
import { captureOf, createDatabase, F } from './capture.js';
import { convertersOf, encode, valueOf } from './in-process.js';

let mysql;
let registry;
beforeAll(async () => {
  [mysql, registry] = await Promise.all([startMysql(), startRegistry()]);
});
afterAll(() => Promise.all([mysql?.stop(), registry?.stop()]));

const S = 'debezium.source.';
const TABLE =
  "CREATE TABLE t (id INT PRIMARY KEY, price DECIMAL(5,2), note TEXT); INSERT INTO t VALUES (1, 1.5, 'é')";
const CHANGES =
  "INSERT INTO t VALUES (2, 2, NULL), (3, 3, 'c'); UPDATE t SET price = 9 WHERE id = 1; DELETE FROM t WHERE id = 2";
const SCHEMALESS = { [`${F}value.json.schemas.enable`]: false };

function assertValid(event) {
  const headers = { 'content-type': 'application/cloudevents+json' };
  expect(
    HTTP.toEvent({ headers, body: JSON.stringify(event) })
      .cloneWith({})
      .validate(),
  ).toBe(true);
}

async function eventsOf(database, properties, changes = CHANGES) {
  const capture = captureOf(mysql, database, { [`${F}value`]: 'cloudevents', ...properties });
  const snapshot = (await capture.read()).records();
  const bookmark = capture.bookmark();
  await mysql.sql(changes, database);
  const streamed = (await capture.read()).records();
  const replay = async () => (await capture.read({}, bookmark)).records();
  return { records: [...snapshot, ...streamed], streamed, replay };
}

// To record these again from Debezium, run this file with RECORD=1.
describe("equals Debezium's recorded events", () => {
  const isOfTable = ({ topic }) => topic.endsWith('.t');
  const VARIES = /^(id|time|iodebezium(ts.s|gtid|pos|thread|txid))$/;
  /** As text, so that the order counts. Of what differs from run to run, only the type does. */
  const comparable = (event) =>
    event &&
    JSON.stringify(
      Object.entries(event).map(([name, value]) => [
        name,
        VARIES.test(name) ? typeof value : value,
      ]),
    );

  async function record(name, properties, file) {
    await createDatabase(mysql, name, TABLE);
    const debezium = await startDebezium({
      properties: {
        ...captureProperties(mysql),
        [`${S}database.include.list`]: name,
        ...properties,
      },
    });
    const events = () =>
      debezium
        .records()
        .filter(isOfTable)
        .map(({ value }) => JSON.stringify(value));
    await debezium.until('the snapshot', () => events().length === 1, { timeoutMs: 100_000 });
    await mysql.sql(CHANGES, name);
    await debezium.until('the changes', () => events().length === 6);
    await debezium.kill('SIGKILL');
    fs.writeFileSync(file, `${events().join('\n')}\n`);
    await mysql.sql(`DROP DATABASE ${name}`);
  }

  test.each([
    ['defaults', {}],
    ['transactions', { ...SCHEMALESS, [`${S}provide.transaction.metadata`]: true }],
    ['bare', { ...SCHEMALESS, [`${F}value.extension.attributes.enable`]: false }],
  ])('%s', async (name, options) => {
    const file = new URL(`fixtures/cloudevents-${name}.jsonl`, import.meta.url);
    const properties = {
      ...options,
      [`${F}value.class`]: 'io.debezium.converters.CloudEventsConverter',
    };
    if (process.env.RECORD) await record(name, properties, file);
    await createDatabase(mysql, name, TABLE);
    const ours = (await eventsOf(name, properties)).records
      .filter(isOfTable)
      .map(({ value }) => value);
    const theirs = fs
      .readFileSync(file, 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect(ours.map(comparable)).toEqual(theirs.map(comparable));
    for (const event of ours.filter(Boolean)) assertValid(event);
  });
});

test('every kind of record is a valid event, whose id is unique and the same on replay', async () => {
  await createDatabase(mysql, 'ids', TABLE);
  const { records, streamed, replay } = await eventsOf(
    'ids',
    {
      ...SCHEMALESS,
      [`${S}connector.class`]: 'io.debezium.connector.mariadb.MariaDbConnector',
      [`${S}include.schema.changes`]: true,
      [`${S}provide.transaction.metadata`]: true,
      [`${S}tombstones.on.delete`]: false,
    },
    `${CHANGES}; UPDATE t SET id = id + 10; ALTER TABLE t ADD z INT; TRUNCATE t`,
  );
  const events = records.map(({ value }) => value);
  for (const event of events) assertValid(event);
  expect(new Set(events.map(({ id }) => id)).size).toBe(events.length);
  expect((await replay()).map(({ value }) => value.id)).toEqual(
    streamed.map(({ value }) => value.id),
  );
  expect(new Set(events.map(({ type }) => type))).toEqual(
    new Set(
      ['SchemaChange', 'DataChange', 'Transaction'].map(
        (kind) => `io.debezium.connector.mariadb.${kind}Event`,
      ),
    ),
  );
  expect(events.findLast(({ data }) => data.ddl).data.ddl).toBe('ALTER TABLE t ADD z INT');
  // MariaDB's connector sends the whole envelope.
  const { data, time } = events.find(({ iodebeziumop }) => iodebeziumop === 'u');
  expect([data.op, Date.parse(time)]).toEqual(['u', data.source.ts_ms]);
});

test.each(['json', 'avro'])('Avro data in an event of %s', async (outer) => {
  const database = `in_${outer}`;
  await createDatabase(mysql, database, TABLE);
  const capture = captureOf(mysql, database, {
    [`${F}value`]: 'cloudevents',
    [`${F}value.serializer.type`]: outer,
    [`${F}value.data.serializer.type`]: 'avro',
    [`${F}value.avro.schema.registry.url`]: registry.url,
  });
  const [{ topic, value, valueBase64 }] = (await capture.read()).records();
  const decode = async (base64) =>
    JSON.parse((await consume(registry.url, [{ topic, part: 'value', base64 }]))[0]);
  const event = value ?? (await decode(valueBase64));
  assertValid(event);
  const [{ id }] = registry.subjects.get(`${topic}${value ? '' : '-data'}-value`);
  expect(event).toMatchObject({
    datacontenttype: 'application/avro',
    dataschema: `${registry.url}/schemas/ids/${id}`,
  });
  expect(await decode(event.data)).toEqual({
    before: null,
    after: { id: 1, price: '1.50', note: 'é' },
  });
});

describe('records that are not envelopes', () => {
  const schema = structSchema({ source: required('string') });
  const converterWith = async (more) =>
    (await convertersOf({ value: 'cloudevents', 'json.schemas.enable': false, ...more })).value;

  test.each([
    ['heartbeat', 'HeartbeatEvent'],
    ['create', 'DataChangeEvent'],
  ])('a %s keeps its whole value', async (kind, type) => {
    const event = JSON.parse(
      await encode(await converterWith({}), schema, { source: 'web' }, { kind }),
    );
    assertValid(event);
    expect(event).toMatchObject({
      id: 'the-id',
      type: `io.debezium.connector.mysql.${type}`,
      data: { source: 'web' },
    });
  });

  test("an outbox's events take their attributes from headers", async () => {
    const converter = await converterWith({
      'metadata.source': 'header',
      'opentelemetry.tracing.attributes.enable': true,
    });
    const block = structSchema({
      connector: required('string'),
      db: optional('string'),
      ts_ms: required('int64'),
    });
    const texts = { id: 'e1', type: 'OrderPlaced', op: 'c', traceparent: '00-1' };
    const headers = [
      {
        name: 'source',
        schema: block,
        value: valueOf(block, { connector: 'mysql', db: 'shop', ts_ms: 1000 }),
      },
      ...Object.entries(texts).map(([name, value]) => ({
        name,
        schema: required('string'),
        value,
      })),
    ];
    const send = (given) => encode(converter, schema, { source: 'web' }, { headers: given });
    expect(JSON.parse(await send(headers))).toMatchObject({
      id: 'e1',
      type: 'OrderPlaced',
      time: '1970-01-01T00:00:01.000Z',
      traceparent: '00-1',
      iodebeziumop: 'c',
      iodebeziumtsms: '1000',
      data: { source: 'web' },
    });
    await expect(send(headers.filter(({ name }) => name !== 'id'))).rejects.toThrow(
      'needs the header id',
    );
  });
});
