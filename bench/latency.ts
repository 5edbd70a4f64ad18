// From a commit to an ordinary Kafka consumer, at a steady rate; then the cost of doing nothing.
import { setTimeout as sleep } from 'node:timers/promises';
import { captureProperties, kafkaProperties } from '../tools/gateway.js';
import type { KafkaCluster } from '../tools/servers/kafka.js';
import { startMysql, type MysqlServer } from '../tools/servers/mysql.js';
import { tempDir } from '../tools/support/cleanup.js';
import { FAIR_PROPERTIES, FAST_SERVER, type Measurement } from './backlog.js';
import type { BenchOptions } from './options.js';
import type { Product } from './products.js';
import { formatReport } from './report.js';
import { resourceUsage } from './usage.js';

const WARM_UP_COMMITS = 4000;
const TIMED_COMMITS = 8000;
const SETTLE_MS = 5000;
const IDLE_MS = 20_000;

export async function compareLatency(
  products: readonly Product[],
  kafka: KafkaCluster,
  options: BenchOptions,
): Promise<void> {
  const mysql = await startMysql({ args: FAST_SERVER });
  const rounds = new Map(products.map(({ name }) => [name, [] as Partial<Measurement>[]]));
  let run = 0;
  for (let round = 0; round < options.rounds; round++) {
    for (const product of products) {
      const measurement = await measure(product, mysql, kafka, `run${run++}`, options);
      rounds.get(product.name)!.push(measurement);
    }
  }
  console.log(formatReport(rounds));
  await mysql.stop();
}

async function measure(
  product: Product,
  mysql: MysqlServer,
  kafka: KafkaCluster,
  database: string,
  options: BenchOptions,
): Promise<Partial<Measurement>> {
  await mysql.sql(
    `CREATE DATABASE ${database}; USE ${database}; ` +
      'CREATE TABLE ticks (id INT PRIMARY KEY, sent DOUBLE); INSERT INTO ticks VALUES (0, 0)',
  );
  const topic = `t.${database}.ticks`;
  await kafka.admin.createTopics({ topics: [{ topic }] });
  const delays: number[] = [];
  const consumer = kafka.client.consumer({ groupId: database });
  await consumer.subscribe({ topic, fromBeginning: true });
  await consumer.run({
    autoCommit: false,
    async eachBatch({ batch }) {
      for (const { value } of batch.messages) {
        const { after } = JSON.parse(String(value)) as { after: { sent: number } };
        delays.push(performance.now() - after.sent);
      }
    },
  });
  const launch = await product.launcher();
  const gateway = await launch(tempDir('run'), {
    ...captureProperties(mysql),
    ...kafkaProperties(kafka),
    ...FAIR_PROPERTIES,
    'debezium.source.database.include.list': database,
    ...options.set,
  });
  await gateway.until('the first row', () => delays.length > 0);

  const commits = WARM_UP_COMMITS + TIMED_COMMITS;
  const writer = await mysql.connect(database);
  for (let id = 1, began = performance.now(); id <= commits; id++) {
    if (began + id > performance.now()) await sleep(1);
    await writer.query(`INSERT INTO ticks VALUES (${id}, ${performance.now()})`);
  }
  await gateway.until('every row', () => delays.length > commits);
  await Promise.all([writer.end(), consumer.disconnect()]);

  await sleep(SETTLE_MS);
  const before = await resourceUsage(gateway.pid!);
  await sleep(IDLE_MS);
  const after = await resourceUsage(gateway.pid!);
  await gateway.kill();
  const timed = delays.slice(-TIMED_COMMITS).sort((a, b) => a - b);
  return {
    medianMs: timed[TIMED_COMMITS * 0.5],
    p99Ms: timed[TIMED_COMMITS * 0.99],
    idlePercent: ((after.cpuSeconds - before.cpuSeconds) * 1e5) / IDLE_MS,
  };
}
