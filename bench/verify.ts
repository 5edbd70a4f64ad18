// Times `tailrace verify` on a right copy, and on one that has no key in common with its table.
import fs from 'node:fs';
import { Command, Option } from 'commander';
import { captureProperties, kafkaProperties, startGateway } from '../tools/gateway.js';
import { startKafka } from '../tools/servers/kafka.js';
import { startMysql, type MysqlServer } from '../tools/servers/mysql.js';
import { POSTGRESQL_PASSWORD, POSTGRESQL_USER } from '../tools/servers/postgresql.js';
import { startPostgresql } from '../tools/servers/postgresql.js';
import { tempDir } from '../tools/support/cleanup.js';
import { LOOPBACK } from '../tools/support/ports.js';
import { projectPath } from '../tools/support/project.js';
import type { Properties } from '../tools/support/properties.js';
import { runScript } from '../tools/support/script.js';

const ROWS_IN_A_ROUND = 1000;
const PRINT_USAGE =
  'data:text/javascript,process.on("exit",()=>console.error("usage",JSON.stringify(process.resourceUsage())))';

const jdbc = (url: string, user: string, password: string): Properties => ({
  'debezium.sink.type': 'jdbc',
  'debezium.sink.jdbc.connection.url': url,
  'debezium.sink.jdbc.connection.username': user,
  'debezium.sink.jdbc.connection.password': password,
});

const TARGETS: Record<string, (source: MysqlServer) => Promise<Properties>> = {
  kafka: async () => kafkaProperties(await startKafka({ config: { 'num.partitions': 3 } })),
  async mysql({ sql, port }) {
    await sql(`CREATE DATABASE copy; CREATE USER copier@'${LOOPBACK}' IDENTIFIED BY 'copier';
      GRANT ALL ON copy.* TO copier@'${LOOPBACK}'`);
    return jdbc(`jdbc:mysql://${LOOPBACK}:${port}/copy`, 'copier', 'copier');
  },
  async postgresql() {
    const url = `jdbc:postgresql://${LOOPBACK}:${(await startPostgresql()).port}/postgres`;
    return jdbc(url, POSTGRESQL_USER, POSTGRESQL_PASSWORD);
  },
};

const options = new Command('bench:verify')
  .option('--rows <count>', 'rounded up to thousands', '1000000')
  .addOption(new Option('--target <kind>').choices(Object.keys(TARGETS)).default('kafka'))
  .parse()
  .opts<{ rows: string; target: string }>();

/** The table of the `snapshot` workload, made anew where no gateway can see it. */
async function fill(mysql: MysqlServer, rounds: number, firstRound: number): Promise<void> {
  const workload = fs
    .readFileSync(projectPath('bench/workloads/snapshot.sql'), 'utf8')
    .replace('DECLARE i INT DEFAULT 0', `DECLARE i INT DEFAULT ${firstRound}`)
    .replace(/CALL fill\(\d+\)/, `CALL fill(${firstRound + rounds})`);
  await mysql.sql(`SET sql_log_bin = 0; DROP DATABASE IF EXISTS shop; CREATE DATABASE shop;
    USE shop; ${workload} SET sql_log_bin = 1`);
}

await runScript(async () => {
  const rounds = Math.ceil(Number(options.rows) / ROWS_IN_A_ROUND);
  if (!(rounds > 0)) throw new Error('--rows takes a number above 0.');
  const rows = (rounds * ROWS_IN_A_ROUND).toLocaleString('en');
  const mysql = await startMysql();
  const properties = {
    ...captureProperties(mysql),
    ...(await TARGETS[options.target]!(mysql)),
    'debezium.source.database.include.list': 'shop',
  };
  const dir = tempDir('verify');

  async function measure(label: string, exitCode: number, report: string): Promise<void> {
    const startedAt = performance.now();
    const nodeArgs = ['--import', PRINT_USAGE];
    const command = startGateway({ dir, properties, args: ['verify'], nodeArgs });
    const isRight = (await command.exited) === exitCode && command.lines[0]?.endsWith(report);
    if (!isRight) throw command.failure(`Reported "${command.lines.join('\n')}"`);
    const seconds = (performance.now() - startedAt) / 1000;
    const usage = JSON.parse(/^usage (.*)$/m.exec(command.stderr)![1]!) as NodeJS.ResourceUsage;
    const cpuSeconds = (usage.userCPUTime + usage.systemCPUTime) / 1e6;
    console.log(
      `${options.target}, ${rows} rows, ${label}: ${seconds.toFixed(1)} s, ` +
        `${cpuSeconds.toFixed(1)} s of CPU, peak ${Math.round(usage.maxRSS / 1024)} MB`,
    );
  }

  await fill(mysql, rounds, 0);
  const gateway = startGateway({ dir, properties, args: ['run', '--until-current'] });
  if ((await gateway.exited) !== 0) throw gateway.failure('Did not deliver the table');
  await measure('all equal', 0, `: ${rows} rows`);
  await fill(mysql, rounds, rounds);
  await measure('all missing, as many surplus', 2, `${rows} missing, ${rows} surplus`);
});
