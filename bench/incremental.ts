// A backfill of the snapshot workload's table, and the delay of live changes meanwhile.
import { setTimeout as sleep } from 'node:timers/promises';
import { captureProperties, kafkaProperties } from '../tools/gateway.js';
import type { KafkaCluster } from '../tools/servers/kafka.js';
import { CAPTURE_USER, startMysql, type MysqlServer } from '../tools/servers/mysql.js';
import { tempDir } from '../tools/support/cleanup.js';
import type { Properties } from '../tools/support/properties.js';
import { countRecords, FAIR_PROPERTIES, FAST_SERVER, recreateTopics } from './backlog.js';
import { watch, type Measurement } from './backlog.js';
import type { Product } from './products.js';
import { formatReport, median } from './report.js';
import { resourceUsage } from './usage.js';
import { readWorkload, type Workload } from './workload.js';

export const INCREMENTAL = 'incremental';

const COMMIT_INTERVAL_MS = 5;
const WARM_UP_COMMITS = 400;
/** Debezium makes several round trips and two commits for each chunk, so 1024 rows are too few. */
const DEBEZIUM_CHUNKS = { 'debezium.source.incremental.snapshot.chunk.size': 16_384 };

export function incrementalWorkload(records: number | undefined): Workload {
  const snapshot = readWorkload('snapshot');
  const thousands = Math.ceil((records ?? snapshot.records) / 1000);
  return {
    ...snapshot,
    name: INCREMENTAL,
    description: `an incremental snapshot, beside ${1000 / COMMIT_INTERVAL_MS} commits a second.`,
    records: thousands * 1000,
    setUp: snapshot.setUp.replace(/CALL fill\(\d+\)/, `CALL fill(${thousands})`),
  };
}

/** Returns the first product's rate as a multiple of the last's. */
export async function compareIncremental(
  workload: Workload,
  products: readonly Product[],
  kafka: KafkaCluster,
  options: { readonly rounds: number; readonly set?: Properties },
): Promise<number> {
  const mysql = await startMysql({ args: FAST_SERVER });
  // Debezium writes its watermarks to the signal table.
  await mysql.sql(`CREATE DATABASE shop; USE shop; ${workload.setUp}
    CREATE TABLE ticks (id INT AUTO_INCREMENT PRIMARY KEY, sent DOUBLE);
    CREATE TABLE signals (id VARCHAR(42) PRIMARY KEY, type VARCHAR(32) NOT NULL, data VARCHAR(2048));
    GRANT INSERT, DELETE ON signals TO ${CAPTURE_USER}`);
  const rounds = new Map(products.map(({ name }) => [name, [] as Partial<Measurement>[]]));
  let run = 0;
  for (let round = 0; round < options.rounds; round++) {
    for (const product of products) {
      const properties = {
        ...captureProperties(mysql),
        ...kafkaProperties(kafka),
        ...FAIR_PROPERTIES,
        ...(product.name.startsWith('Debezium') && DEBEZIUM_CHUNKS),
        'debezium.source.database.include.list': 'shop',
        'debezium.source.snapshot.mode': 'no_data',
        'debezium.source.signal.data.collection': 'shop.signals',
        ...options.set,
      };
      const trial = { product, properties, id: `run${run++}`, records: workload.records };
      rounds.get(product.name)!.push(await measure(trial, mysql, kafka));
    }
  }
  console.log(formatReport(rounds));
  await mysql.stop();
  const rates = [...rounds.values()].map((runs) => median(runs.map((r) => r.recordsPerSecond!)));
  return rates[0]! / rates.at(-1)!;
}

interface Trial {
  readonly product: Product;
  readonly properties: Properties;
  readonly id: string;
  readonly records: number;
}

async function measure(
  { product, properties, id, records }: Trial,
  mysql: MysqlServer,
  kafka: KafkaCluster,
): Promise<Partial<Measurement>> {
  const [orders, ticks] = ['t.shop.orders', 't.shop.ticks'];
  await recreateTopics(kafka, [orders, ticks, 't.shop.signals']);
  const arrivals: { sent: number; delay: number }[] = [];
  const consumer = kafka.client.consumer({ groupId: id });
  await consumer.subscribe({ topic: ticks, fromBeginning: true });
  await consumer.run({
    autoCommit: false,
    async eachBatch({ batch }) {
      for (const { value } of batch.messages) {
        const { sent } = (JSON.parse(String(value)) as { after: { sent: number } }).after;
        arrivals.push({ sent, delay: performance.now() - sent });
      }
    },
  });
  const gateway = await (await product.launcher())(tempDir('run'), properties);
  const writer = await mysql.connect('shop');
  const stopWriting = new AbortController();
  const writes = (async () => {
    for (; !stopWriting.signal.aborted; await sleep(COMMIT_INTERVAL_MS))
      await writer.query(`INSERT INTO ticks (sent) VALUES (${performance.now()})`);
  })();
  await gateway.until('live changes', () => arrivals.length >= WARM_UP_COMMITS);

  const before = await resourceUsage(gateway.pid!);
  const askedAt = performance.now();
  const signal = `'${id}', 'execute-snapshot', '{"data-collections": ["shop.orders"]}'`;
  await mysql.sql(`INSERT INTO signals VALUES (${signal})`, 'shop');
  const { lastAt } = await watch(gateway, () => countRecords(kafka, [orders]), records);
  const { cpuSeconds, peakMegabytes } = await resourceUsage(gateway.pid!);
  await gateway.until('later changes', () => arrivals.at(-1)!.sent > lastAt + 1000);
  stopWriting.abort();
  await writes;
  await Promise.all([writer.end(), consumer.disconnect(), gateway.kill()]);
  const total = await countRecords(kafka, [orders]);
  if (total !== records) throw gateway.failure(`Delivered ${total} records, not ${records}`);

  const delays = arrivals
    .filter(({ sent }) => sent >= askedAt && sent <= lastAt)
    .map(({ delay }) => delay)
    .sort((a, b) => a - b);
  return {
    recordsPerSecond: (records * 1000) / (lastAt - askedAt),
    cpuMicrosPerRecord: ((cpuSeconds - before.cpuSeconds) * 1e6) / records,
    peakMegabytes,
    medianMs: median(delays),
    p99Ms: delays[Math.floor(delays.length * 0.99)],
  };
}
