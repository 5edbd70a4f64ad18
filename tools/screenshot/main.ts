// Takes docs/status-page.png from a real run: a busy shop, and a sink that goes away for a while.
import { setTimeout as sleep } from 'node:timers/promises';
import { startBrowser } from '../browser.js';
import { captureProperties, startGateway } from '../gateway.js';
import { startMysql } from '../servers/mysql.js';
import { startProxy } from '../servers/proxy.js';
import { REDIS_PASSWORD, startRedis } from '../servers/redis.js';
import { LOOPBACK } from '../support/ports.js';
import { projectPath } from '../support/project.js';
import { runScript } from '../support/script.js';

const SECONDS = 120;
const WRITES_PER_SECOND = 4;
const OUTAGE = { from: 50, to: 56 };
/** Each table's share of the traffic. */
const TABLES = { order_lines: 90, orders: 35, payments: 22, stock: 14, shipments: 8, customers: 3 };
const MIGRATIONS = new Map([
  [20, 'ALTER TABLE customers ADD COLUMN city VARCHAR(80)'],
  [85, 'CREATE INDEX by_version ON payments (version)'],
]);

await runScript(async () => {
  console.log(`Running a shop for ${SECONDS} s...`);
  const [mysql, redis] = await Promise.all([startMysql(), startRedis()]);
  const proxy = await startProxy(redis.port);
  await mysql.sql('CREATE DATABASE shop');
  const shop = await mysql.connect('shop');
  for (const [table, share] of Object.entries(TABLES)) {
    await shop.query(`CREATE TABLE ${table} (id INT PRIMARY KEY AUTO_INCREMENT, version INT)`);
    await shop.query(insert(table, share * 9));
  }
  const gateway = startGateway({
    properties: {
      ...captureProperties(mysql),
      'debezium.source.topic.prefix': 'production',
      'debezium.sink.type': 'redis',
      'debezium.sink.redis.address': `${LOOPBACK}:${proxy.port}`,
      'debezium.sink.redis.password': REDIS_PASSWORD,
    },
  });
  const url = await gateway.url();

  let isTaken = false;
  const photo = sleep(SECONDS * 1000)
    .then(() => photograph(url))
    .finally(() => (isTaken = true));
  await Promise.all([photo, trade(() => isTaken)]);

  async function trade(isOver: () => boolean): Promise<void> {
    for (let step = 0; !isOver(); step++) {
      const second = step / WRITES_PER_SECOND;
      if (second === OUTAGE.from) proxy.cut({ refuse: true });
      if (second === OUTAGE.to) proxy.resume();
      const load = 1 + 0.3 * Math.sin(second / 7) + 0.15 * Math.sin(second / 2.3);
      const writes = Object.entries(TABLES).map(([table, share]) => traffic(table, share * load));
      const sql = MIGRATIONS.get(second) ?? writes.join(';');
      await Promise.all([shop.query(sql), sleep(1000 / WRITES_PER_SECOND)]);
    }
  }
});

async function photograph(url: string): Promise<void> {
  const browser = await startBrowser();
  const page = await browser.newPage({
    viewport: { width: 1400, height: 850 },
    colorScheme: 'dark',
  });
  await page.goto(url);
  await page.getByText('Streaming').waitFor();
  await page.screenshot({ path: projectPath('docs/status-page.png'), fullPage: true });
  await browser.close();
}

function insert(table: string, rows: number): string {
  return `INSERT INTO ${table} (version) VALUES ${Array(Math.ceil(rows)).fill('(0)').join()}`;
}

function traffic(table: string, rows: number): string {
  const newest = (share: number): string => `ORDER BY id DESC LIMIT ${Math.round(rows * share)}`;
  return `${insert(table, rows)};
    UPDATE ${table} SET version = version + 1 ${newest(0.6)};
    DELETE FROM ${table} ${newest(0.04)}`;
}
