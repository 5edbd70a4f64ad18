import fs from 'node:fs';
import path from 'node:path';
import { captureProperties, startGateway } from '../tools/gateway.js';
import { type MysqlServer, startMysql } from '../tools/servers/mysql.js';
import { run } from '../tools/support/child.js';
import { tempDir } from '../tools/support/cleanup.js';
import { projectPath } from '../tools/support/project.js';
import type { Properties } from '../tools/support/properties.js';
import { FAST_SERVER, type Measurement } from './backlog.js';
import type { BenchOptions } from './options.js';
import { tailrace } from './products.js';
import { profileArgs, summariseProfile } from './profile.js';
import { formatNumber, formatReport } from './report.js';
import type { ClientJob } from './sink-client.js';
import { loadSinkBench } from './sink.js';
import { readWorkload } from './workload.js';

type Figures = Pick<Measurement, 'recordsPerSecond' | 'cpuMicrosPerRecord'>;

/** As in the `bulk` workload, whose rows these are. */
const ROWS_PER_TRANSACTION = 1000;
const UNTIL_CURRENT = ['run', '--until-current'];
const PRINT_CPU_TIME = [
  '--import',
  'data:text/javascript,process.on("exit",()=>console.log(JSON.stringify(process.cpuUsage())))',
];

/** Times Tailrace into a sink, in turn with the sink's client library. */
export async function compareWithClient(sink: string, options: BenchOptions): Promise<void> {
  const bench = await loadSinkBench(sink);
  const transactions = Math.ceil((options.records ?? bench.records) / ROWS_PER_TRANSACTION);
  const records = transactions * ROWS_PER_TRANSACTION;
  console.log(`\n${sink}, ${formatNumber(records)} inserts`);
  const [server, mysql] = await Promise.all([bench.start(), startMysql({ args: FAST_SERVER })]);
  const runs = await loadInserts(mysql, records, options.rounds + (options.profile ? 2 : 1));
  const messagesFile = await printToFile(runs.pop()!);

  const into = async (
    prefix: string,
    send: (sink: Properties, topic: string) => Promise<Figures>,
  ) => {
    const topic = `${prefix}.shop.orders`;
    const properties = { ...(await server.prepare(topic)), ...options.set };
    const figures = await send({ 'debezium.sink.type': sink, ...properties }, topic);
    const total = await server.count(topic);
    if (total !== records) throw new Error(`${topic} holds ${total} records, not ${records}.`);
    console.error(`  ${prefix}: ${formatNumber(figures.recordsPerSecond)} records/s`);
    return figures;
  };
  const drain = (nodeArgs: string[] = []) => {
    const next = runs.shift()!;
    return into(next.prefix, (properties) => timeTailrace(next, properties, records, nodeArgs));
  };

  const [ours, theirs]: [Figures[], Figures[]] = [[], []];
  for (let round = 1; round <= options.rounds; round++) {
    ours.push(await drain());
    theirs.push(
      await into(`client${round}`, (properties, topic) =>
        timeClient({ sink, topic, properties, messagesFile }),
      ),
    );
  }
  console.log(
    formatReport(
      new Map([
        ['Tailrace', ours],
        [bench.client, theirs],
      ]),
    ),
  );
  if (options.profile) {
    const file = path.resolve(`${sink}.cpuprofile`);
    await drain(profileArgs(file));
    console.log(`\n${file}\n${summariseProfile(file)}`);
  }
  await Promise.all([server.stop(), mysql.stop()]);
}

/** A position from before the backlog. Each has a prefix of its own, and so a new topic. */
interface Run {
  prefix: string;
  dir: string;
  properties: Properties;
}

async function loadInserts(mysql: MysqlServer, records: number, count: number): Promise<Run[]> {
  await mysql.sql(`CREATE DATABASE shop; USE shop; ${readWorkload('bulk').setUp}`);
  const runs: Run[] = [];
  while (runs.length < count) {
    const prefix = `tailrace${runs.length + 1}`;
    const properties = {
      ...captureProperties(mysql),
      'debezium.source.topic.prefix': prefix,
      'debezium.source.database.include.list': 'shop',
      'debezium.source.database.ssl.mode': 'disabled',
      'debezium.source.database.allowPublicKeyRetrieval': true,
    };
    runs.push({ prefix, properties, dir: await tailrace().savePosition(properties) });
  }
  await mysql.sql(`CALL fill(${records / ROWS_PER_TRANSACTION})`, 'shop');
  return runs;
}

async function printToFile({ dir, properties }: Run): Promise<string> {
  const file = path.join(tempDir('messages'), 'messages.jsonl');
  const descriptor = fs.openSync(file, 'w');
  const onLine = (line: string) => void fs.writeSync(descriptor, `${line}\n`);
  const gateway = startGateway({ dir, properties, args: UNTIL_CURRENT, onLine });
  if ((await gateway.exited) !== 0) throw gateway.failure('Could not print the backlog');
  fs.closeSync(descriptor);
  return file;
}

async function timeTailrace(
  { dir, properties }: Run,
  sink: Properties,
  records: number,
  nodeArgs: string[],
): Promise<Figures> {
  const gateway = startGateway({
    dir,
    properties: { ...properties, ...sink },
    args: UNTIL_CURRENT,
    nodeArgs: [...PRINT_CPU_TIME, ...nodeArgs],
  });
  const isStreaming = () => gateway.stderr.includes('Streaming from');
  await gateway.until('the stream', isStreaming, { intervalMs: 2 });
  const startedAt = performance.now();
  if ((await gateway.exited) !== 0) throw gateway.failure('Could not deliver the backlog');
  const recordsPerSecond = (records * 1000) / (performance.now() - startedAt);
  const { user, system } = JSON.parse(gateway.lines.at(-1)!) as NodeJS.CpuUsage;
  return { recordsPerSecond, cpuMicrosPerRecord: (user + system) / records };
}

async function timeClient(job: ClientJob): Promise<Figures> {
  const output = await run([process.execPath, projectPath('build/bench/sink-client.js')], {
    name: 'The client library',
    input: JSON.stringify(job),
  });
  return JSON.parse(output.split('\n').at(-1)!) as Figures;
}
