import { expect, test } from 'vitest';
import { startKafka } from '../../../tools/servers/kafka.js';
import { startProxy } from '../../../tools/servers/proxy.js';
import { until } from '../../../tools/support/until.js';
import { collect, deliver, message, openSink, readerOf } from '../../sinks/kafka/harness.js';
import { startKafkaProxy } from '../../sinks/kafka/kafka-proxy.js';
import { LONG_LEASE, standBy } from '../suite/harness.js';
import { describeStore } from '../suite/suite.js';

const INIT_PRODUCER_ID = 22;
const topicOf = (pipeline) => `offsets.tailrace-${pipeline}`;
const checkpoint = { position: 1, schemas: ['a'] };

async function start() {
  const kafka = await startKafka();
  let stopRelay;
  const relay = await startKafkaProxy(kafka.bootstrap, (stop) => (stopRelay = stop));
  const proxy = await startProxy(relay.advertisedPort);
  relay.advertisedPort = proxy.port;
  const latest = async (pipeline, part) =>
    (await collect((await readerOf(kafka, topicOf(pipeline))).readToEnd())).findLast(
      ({ key }) => String(key) === `${pipeline}/${part}`,
    );
  const put = async (pipeline, part, value) =>
    deliver(await openSink(kafka.bootstrap), [
      message(topicOf(pipeline), `${pipeline}/${part}`, value),
    ]);
  return {
    kafka,
    relay,
    proxy,
    properties: () => ({
      'debezium.source.offset.storage': 'org.apache.kafka.connect.storage.KafkaOffsetBackingStore',
      'debezium.source.offset.storage.topic': 'offsets',
      'debezium.source.offset.storage.partitions': 25,
      'debezium.source.offset.storage.replication.factor': 1,
      'debezium.source.bootstrap.servers': `127.0.0.1:${proxy.port}`,
    }),
    remove: (pipeline, part) => put(pipeline, part === 'head' ? 'checkpoint' : 'schemas/0', null),
    rewriteHead: async (pipeline, edit) =>
      put(pipeline, 'checkpoint', edit(String((await latest(pipeline, 'checkpoint')).value))),
    schemasVersion: async (pipeline) => (await latest(pipeline, 'schemas/0')).offset,
    async stop() {
      stopRelay();
      await Promise.all([proxy.stop(), kafka.stop()]);
    },
  };
}

describeStore('Kafka', start, {
  more(context) {
    const { open, lead, load } = context;

    test("only a compacted topic of its own is written, never Debezium's", async () => {
      const { admin } = context.service.kafka;
      await (await lead()).save(checkpoint);
      expect(await admin.listTopics()).not.toContain('offsets');
      const resources = [
        { type: 2, name: topicOf(context.pipeline), configNames: ['cleanup.policy'] },
      ];
      const described = await admin.describeConfigs({ resources });
      expect(described.resources[0].configEntries[0].configValue).toBe('compact');
    });

    test('a standby does not fence a live leader', async () => {
      const leader = await lead();
      const { requests } = context.service.relay;
      requests.length = 0;
      const standby = standBy(await open(LONG_LEASE));
      await until('its wait', () => standby.leaders.length > 0);
      await (await open()).check();
      await leader.save(checkpoint);
      expect(requests.map((request) => request.readInt16BE(4))).not.toContain(INIT_PRODUCER_ID);
    });

    test('a leader that a stranger has fenced carries on', async () => {
      const leader = await lead();
      const transactionalId = `tailrace-${context.pipeline}.state`;
      const stranger = context.service.kafka.client.producer({ transactionalId });
      await stranger.connect();
      await stranger.transaction().finally(() => stranger.disconnect());
      await leader.save(checkpoint);
      expect(await load()).toEqual(checkpoint);
    });

    test('a leader puts back a topic that was deleted', async () => {
      const leader = await lead({});
      await leader.save(checkpoint);
      await context.service.kafka.admin.deleteTopics({ topics: [topicOf(context.pipeline)] });
      await until('the warning', () => leader.logged.join().includes('has vanished'));
      expect(await until('the state', () => load())).toEqual(checkpoint);
    });
  },
});
