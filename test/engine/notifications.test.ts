import { expect, onTestFinished, test } from 'vitest';
import jdbc from '../../sinks/jdbc/index.js';
import { ByteWriter } from '../../src/bytes/byte-writer.js';
import { notificationOptions, withNotifications } from '../../src/engine/notifications.js';
import { consume } from '../../tools/consumer/consumer.js';
import { startRegistry } from '../../tools/servers/registry.js';
import { settingsOf } from '../config/fixture.js';
import { convertersOf } from '../converters/in-process.js';
import { chain } from '../transforms/fixture.js';
import { change, recordingLog } from './harness.js';

const details = { data_collections: 'shop.orders', last_processed_key: 'ann', maximum_key: 'zoe' };
const NOTICE = { id: 'a', aggregate: 'Incremental Snapshot', type: 'IN_PROGRESS', details };
const VALUE = {
  id: 'a',
  type: 'IN_PROGRESS',
  aggregate_type: 'Incremental Snapshot',
  additional_data: { connector_name: 't', ...details },
};
const BATCH = { records: [change({ id: 1, n: 1 })], checkpoint: {}, notifications: [NOTICE] };

async function read(channels) {
  const log = recordingLog();
  const source = { name: 't', read: () => [BATCH] };
  const batches = withNotifications(source, { channels, topic: 'notices' }, log).read();
  for await (const batch of batches) return { batch, log, notice: batch.records[1] };
}

async function encoded(properties, part = 'value') {
  const { notice } = await read(['sink']);
  const converter = (await convertersOf(properties))[part];
  const encode = await converter.encoderFor(notice.topic, notice[`${part}Schema`], notice);
  const out = new ByteWriter();
  encode(notice[part], out, notice);
  return out.copy();
}

test('a notification follows the records of its batch, in Debezium’s shape', async () => {
  const { batch, log, notice } = await read(['sink']);
  expect(batch).toMatchObject({ checkpoint: {}, records: [BATCH.records[0], notice] });
  expect([notice.topic, log.lines]).toEqual(['notices', []]);
  expect(JSON.parse(await encoded({}, 'key'))).toMatchObject({
    schema: { name: 'io.debezium.connector.common.NotificationKey', version: 1 },
    payload: { id: 'a' },
  });
  const { schema, payload } = JSON.parse(await encoded({}));
  expect(payload).toEqual({ ...VALUE, timestamp: expect.any(Number) });
  expect(schema.name).toBe('io.debezium.connector.common.Notification');
  expect(schema.fields[3]).toMatchObject({ type: 'map', optional: true });
});

test('the log has the step, and no key of a row', async () => {
  const { batch, log } = await read(['log']);
  expect(batch).toBe(BATCH);
  expect(log.lines).toEqual([
    expect.stringMatching(/type='IN_PROGRESS', .*{connector_name=t, data_collections=shop.orders}/),
  ]);
});

test('Avro and Protobuf notifications are read by Confluent’s client', async () => {
  const registry = await startRegistry();
  onTestFinished(() => registry.stop());
  // Confluent's Protobuf converter writes a map as a list of entries.
  const entries = Object.entries(VALUE.additional_data).map(([key, value]) => ({ key, value }));
  const expected = { avro: VALUE, protobuf: { ...VALUE, additional_data: entries } };
  for (const value of ['avro', 'protobuf']) {
    registry.subjects.clear();
    const bytes = await encoded({ value, 'schema.registry.url': registry.url });
    const message = { topic: 'notices', part: 'value', base64: bytes.toString('base64') };
    expect(JSON.parse((await consume(registry.url, [message]))[0])).toMatchObject(expected[value]);
  }
});

test('a CloudEvent has a type of its own, and the notification as its data', async () => {
  const event = JSON.parse(await encoded({ value: 'cloudevents' }));
  expect(event.type).toBe('io.debezium.connector.mysql.NotificationEvent');
  expect(event.data.payload).toMatchObject(VALUE);
});

test('what deals in rows alone leaves it out, or passes it on', async () => {
  const { notice } = await read(['sink']);
  for (const value of ['maxwell', 'canal']) {
    expect((await convertersOf({ value })).value.arrange([notice])).toEqual([]);
  }
  expect(jdbc.create({ keyMode: 'record_key' }, {}).skips(notice)).toBe(true);
  const apply = await chain('io.debezium.transforms.ExtractNewRecordState', [
    'org.apache.kafka.connect.transforms.ValueToKey',
    { fields: 'email' },
  ]);
  expect(apply(notice)).toEqual(notice);
});

test('the sink channel needs its topic', () => {
  const settings = settingsOf('debezium.source.notification.enabled.channels=log,sink');
  settings.read(notificationOptions);
  expect(() => settings.assertValid()).toThrow(/needs .*notification.sink.topic.name/);
});
