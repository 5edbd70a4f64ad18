// How long capture pauses when a leader ends: from the signal until the standby has delivered a row
// that was committed after the leader was gone.
import { parseArgs } from 'node:util';
import { captureProperties, type Gateway, startGateway } from '../tools/gateway.js';
import { type MysqlServer, startMysql } from '../tools/servers/mysql.js';
import type { Properties } from '../tools/support/properties.js';
import { runScript } from '../tools/support/script.js';
import { formatNumber, median } from './report.js';
import { stores } from './stores.js';

await runScript(async () => {
  const { values, positionals } = parseArgs({
    options: { rounds: { type: 'string', default: '5' } },
    allowPositionals: true,
  });
  const names = positionals.length > 0 ? positionals : Object.keys(stores);
  if (!names.every((name) => Object.hasOwn(stores, name)) || !(Number(values.rounds) >= 1))
    throw new Error(`Usage: takeover.js [--rounds N] [${Object.keys(stores).join('|')}]…`);
  const mysql = await startMysql();
  await mysql.sql('CREATE DATABASE shop; CREATE TABLE shop.marks (mark CHAR(36) PRIMARY KEY)');
  for (const name of names) {
    const store = await stores[name]!(mysql);
    const properties = { ...captureProperties(mysql), ...store.properties, 'quarkus.http.port': 0 };
    let leader = await start(properties, 'Streaming from');
    for (const signal of ['SIGTERM', 'SIGKILL'] as const) {
      const times: number[] = [];
      while (times.length < Number(values.rounds)) {
        const standby = await start(properties, 'Standing by');
        times.push(await timeTakeover(mysql, leader, standby, signal));
        leader = standby;
      }
      const [middle, worst] = [median(times), Math.max(...times)].map((ms) => formatNumber(ms));
      console.log(`${name}, ${signal}: median ${middle} ms, worst ${worst} ms`);
    }
    await leader.kill();
    await store.stop();
  }
  await mysql.stop();
});

async function start(properties: Properties, logLine: string): Promise<Gateway> {
  const gateway = startGateway({ properties });
  await gateway.until(logLine, () => gateway.stderr.includes(logLine));
  return gateway;
}

async function timeTakeover(
  mysql: MysqlServer,
  leader: Gateway,
  standby: Gateway,
  signal: NodeJS.Signals,
): Promise<number> {
  const mark = crypto.randomUUID();
  const signalledAt = performance.now();
  await leader.kill(signal);
  await mysql.sql(`INSERT INTO shop.marks VALUES ('${mark}')`);
  const hasMark = (): boolean => standby.lines.some((line) => line.includes(mark));
  await standby.until('the row', hasMark, { intervalMs: 5 });
  return performance.now() - signalledAt;
}
