import { captureProperties, startGateway } from '../../../../tools/gateway.js';
import { tempDir } from '../../../../tools/support/cleanup.js';
import { until } from '../../../../tools/support/until.js';

export const FLAVOURS = ['8.4', 'mariadb-11.8'];

const REPORT_MEMORY =
  "data:text/javascript,process.on('exit',()=>console.error('peak KiB',process.resourceUsage().maxRSS))";

let databases = 0;

/** One pipeline, over any number of runs. It captures a database of its own, made by `setUp`. */
export async function createReader(mysql, setUp, sourceProperties = {}) {
  const database = `shop${++databases}`;
  await mysql.sql(`CREATE DATABASE ${database}; USE ${database}; ${setUp}`);
  const dir = tempDir('reader');
  const start = (args, more) => {
    const own = Object.entries({ 'database.include.list': database, ...sourceProperties, ...more });
    const named = own.map(([key, value]) => [
      key.startsWith('tailrace.') ? key : `debezium.source.${key}`,
      value,
    ]);
    const properties = { ...captureProperties(mysql), ...Object.fromEntries(named) };
    return startGateway({ dir, args, properties, nodeArgs: ['--import', REPORT_MEMORY] });
  };
  const finish = async (more) => {
    const gateway = start(['run', '--until-current'], more);
    await gateway.exited;
    return gateway;
  };
  return {
    database,
    dir,
    sql: (text) => mysql.sql(text, database),
    /** Runs until all so far is delivered. */
    async drain(more) {
      const gateway = await finish(more);
      if (gateway.exitCode !== 0) throw gateway.failure('It stopped');
      return gateway;
    },
    /** The same, where capture must stop. */
    async fail(more) {
      const gateway = await finish(more);
      if (gateway.exitCode !== 1) throw gateway.failure('It did not stop with an error');
      return gateway;
    },
    /** Resolves once it streams. */
    async follow(more) {
      const gateway = start(['run'], more);
      await gateway.until('the stream', () => gateway.stderr.includes('Streaming from'));
      return gateway;
    },
  };
}

/** Each change as its operation and its row's values, such as `c 1,ann`. */
export function changesOf(gateway) {
  return envelopesOf(gateway).map(({ op, before, after }) =>
    `${op} ${Object.values(after ?? before ?? {}).join()}`.trim(),
  );
}

export function envelopesOf(gateway) {
  return gateway.records().flatMap(({ value }) => value ?? []);
}

export function peakMegabytes({ stderr }) {
  return /peak KiB (\d+)/.exec(stderr)[1] / 1024;
}

export function untilChange(gateway, change) {
  return gateway.until(change, () => changesOf(gateway).includes(change));
}

/** Leaves only a new, empty file. */
export async function purgeBinlog(mysql) {
  await mysql.sql('FLUSH BINARY LOGS');
  const newest = (await mysql.sql('SHOW BINARY LOGS')).at(-1).Log_name;
  // A file stays while the engine, or the connection of a reader that has gone, still needs it.
  await until('the purge', async () => {
    const threads = await mysql.sql('SHOW PROCESSLIST');
    for (const { Id } of threads.filter(({ User }) => User === 'capture')) {
      await mysql.sql(`KILL ${Id}`).catch(() => {});
    }
    await mysql.sql(`PURGE BINARY LOGS TO '${newest}'`);
    return (await mysql.sql('SHOW BINARY LOGS')).length === 1;
  });
}
