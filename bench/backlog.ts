import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Gateway, captureProperties, kafkaProperties } from '../tools/gateway.js';
import type { KafkaCluster, KafkaSecurity } from '../tools/servers/kafka.js';
import { type MysqlServer, startMysql } from '../tools/servers/mysql.js';
import { tempDir } from '../tools/support/cleanup.js';
import type { Properties } from '../tools/support/properties.js';
import { until } from '../tools/support/until.js';
import { endOfLog, storedRequests, timeLogRead, timeRequests, timeTableRead } from './ceilings.js';
import { tallyCommitted } from './committed.js';
import type { Product } from './products.js';
import { resourceUsage } from './usage.js';
import type { Workload } from './workload.js';

const POLL = { intervalMs: 40, timeoutMs: 120_000 };
export const FAST_SERVER = [
  '--innodb-buffer-pool-size=2G',
  '--loose-innodb-redo-log-capacity=1G',
  '--innodb-flush-log-at-trx-commit=0',
];

export const FAIR_PROPERTIES: Properties = {
  'debezium.source.database.ssl.mode': 'disabled',
  'debezium.source.database.allowPublicKeyRetrieval': true,
  // Debezium would otherwise add four headers to each record, and Tailrace none.
  'debezium.source.extended.headers.enabled': false,
};

export interface Measurement {
  recordsPerSecond: number;
  cpuMicrosPerRecord: number;
  peakMegabytes: number;
  firstRecordMs: number;
  /** What the database and the broker spend together, which bounds any product's rate. */
  serverMicrosPerRecord: number;
  medianMs?: number;
  p99Ms?: number;
  idlePercent?: number;
}

export interface Backlog {
  mysql: MysqlServer;
  /** Times one product from its saved position, into empty topics. */
  drain(product: Product, more?: Properties): Promise<Measurement>;
  /** Records a second of a client that only reads the source, and of one that only sends. */
  ceilings(): Promise<Ceilings>;
  stop(): Promise<void>;
}

export interface Ceilings {
  source: number;
  /** Of the batches that the last `drain` left. */
  broker: number;
}

/** Loads a workload into a server of its own. Each product saves a position before the backlog. */
export async function loadBacklog(
  workload: Workload,
  products: Product[],
  kafka: KafkaCluster,
  extra: Properties,
): Promise<Backlog> {
  const { version, args = [] } = workload.server;
  const mysql = await startMysql({ version, args: [...FAST_SERVER, ...args] });
  await mysql.sql(`CREATE DATABASE shop; USE shop; ${workload.setUp}`);
  const properties: Properties = {
    ...captureProperties(mysql),
    ...kafkaProperties(kafka),
    'debezium.source.database.include.list': 'shop',
    ...FAIR_PROPERTIES,
    ...(workload.usesTls && tlsProperties(kafka.secure!)),
    ...workload.properties,
    ...extra,
  };
  const positions = new Map<string, string>();
  const start = await endOfLog(mysql);
  if (workload.stream) {
    for (const product of products) {
      // In the directory, from which each round copies it.
      const plain = { ...properties, 'tailrace.delivery': undefined };
      positions.set(product.name, await product.savePosition(plain));
    }
    await mysql.sql(workload.stream, 'shop');
  }
  const prefix = properties['debezium.source.topic.prefix'];
  const tables = (await mysql.sql('SHOW TABLES', 'shop')).map((row) => Object.values(row).join());
  const topics =
    workload.topics.length > 0 ? workload.topics : tables.map((name) => `${prefix}.shop.${name}`);
  const rows = workload.records + workload.skipped;
  const serverSeconds = async (): Promise<number> => {
    const uses = await Promise.all(
      [mysql, ...kafka.brokers].map(({ pid }) => resourceUsage(pid())),
    );
    return uses.reduce((sum, { cpuSeconds }) => sum + cpuSeconds, 0);
  };

  return {
    mysql,
    stop: mysql.stop,
    async ceilings() {
      const readMs = await (workload.stream
        ? timeLogRead(mysql, start)
        : timeTableRead(mysql, tables));
      const requests = storedRequests(kafka.brokers[0]!.logDir, topics);
      await recreateTopics(kafka, topics, workload.partitions);
      const sendMs = await timeRequests(kafka, requests);
      const stored = await countRecords(kafka, topics);
      if (stored !== workload.records) throw new Error(`The broker took ${stored} records again.`);
      return { source: (rows * 1000) / readMs, broker: (rows * 1000) / sendMs };
    },
    async drain(product, more) {
      const dir = tempDir('run');
      const position = positions.get(product.name);
      if (position) fs.cpSync(position, dir, { recursive: true });
      await recreateTopics(kafka, topics, workload.partitions);
      const launch = await product.launcher();
      const all = { ...properties, ...more };
      const isTransactional = all['tailrace.delivery'] === 'exactly-once';
      const tally = isTransactional ? tallyCommitted(kafka, topics) : undefined;
      // Or it would carry on from the last round.
      if (tally) all['tailrace.delivery.checkpoint.topic'] = `checkpoint-${randomUUID()}`;
      const serverSecondsBefore = await serverSeconds();
      const launchedAt = performance.now();
      const gateway = await launch(dir, all);
      const count = () => tally?.estimate() ?? countRecords(kafka, topics);
      const { emptyAt, firstAt, lastAt } = await watch(gateway, count, workload.records);
      const { cpuSeconds, peakMegabytes } = await resourceUsage(gateway.pid!);
      const serverSecondsUsed = (await serverSeconds()) - serverSecondsBefore;
      if (tally)
        await gateway.until(
          'the last commit',
          async () => (await tally.count()) >= workload.records,
        );
      await gateway.kill();
      const total = await (tally?.count().finally(tally.close) ?? count());
      if (total !== workload.records) {
        throw gateway.failure(`Delivered ${total} records, not ${workload.records}`);
      }
      return {
        recordsPerSecond: (rows * 1000) / (lastAt - emptyAt),
        cpuMicrosPerRecord: (cpuSeconds * 1e6) / rows,
        peakMegabytes,
        serverMicrosPerRecord: (serverSecondsUsed * 1e6) / rows,
        firstRecordMs: firstAt - launchedAt,
      };
    },
  };
}

function tlsProperties({ ssl, caFile }: KafkaSecurity): Properties {
  return {
    'debezium.source.database.ssl.mode': 'required',
    'debezium.sink.kafka.producer.bootstrap.servers': ssl,
    'debezium.sink.kafka.producer.security.protocol': 'SSL',
    'debezium.sink.kafka.producer.ssl.truststore.type': 'PEM',
    'debezium.sink.kafka.producer.ssl.truststore.location': caFile,
  };
}

/** When the topics were last seen empty, first seen with a record, and first seen complete. */
export async function watch(gateway: Gateway, count: () => Promise<number>, expected: number) {
  let emptyAt = performance.now();
  let firstAt: number | undefined;
  for (let seen = 0; seen < expected;) {
    const grown = async () => {
      const askedAt = performance.now();
      const now = await count();
      if (now === 0) emptyAt = askedAt;
      return now > seen && now;
    };
    if (seen) await sleep(POLL.intervalMs);
    seen = await gateway.until(`more than ${seen} of ${expected} records`, grown, POLL);
    firstAt ??= performance.now();
  }
  return { emptyAt, firstAt: firstAt!, lastAt: performance.now() };
}

export async function countRecords({ admin }: KafkaCluster, topics: string[]): Promise<number> {
  const partitions = await Promise.all(topics.map((topic) => admin.fetchTopicOffsets(topic)));
  return partitions.flat().reduce((sum, { high }) => sum + Number(high), 0);
}

export async function recreateTopics(
  kafka: KafkaCluster,
  topics: string[],
  numPartitions = 3,
): Promise<void> {
  const { admin } = kafka;
  const old = (await admin.listTopics()).filter((topic) => topics.includes(topic));
  if (old.length) await admin.deleteTopics({ topics: old });
  const request = {
    topics: topics.map((topic) => ({ topic, numPartitions })),
    waitForLeaders: false,
  };
  await until('the topics to be created', () => admin.createTopics(request));
  await until(
    'empty topics',
    async () => (await countRecords(kafka, topics).catch(() => -1)) === 0,
  );
}
