import os from 'node:os';
import path from 'node:path';
import { type KafkaCluster, startKafka } from '../tools/servers/kafka.js';
import { runScript } from '../tools/support/script.js';
import { type Measurement, loadBacklog } from './backlog.js';
import { type BenchOptions, parseOptions } from './options.js';
import { debezium, tailrace } from './products.js';
import { profileArgs, summariseProfile } from './profile.js';
import { formatNumber, formatReport } from './report.js';
import { compareWithClient } from './sink-comparison.js';
import { compareVariants } from './variants.js';
import type { Workload } from './workload.js';

await runScript(async () => {
  const options = parseOptions();
  if (process.platform !== 'linux') throw new Error('The benchmark reads /proc, so needs Linux.');
  const machine = `${os.availableParallelism()} × ${os.cpus()[0]?.model}, Node ${process.version}`;
  console.log(`${machine}; medians of ${options.rounds}`);
  if (options.sink) return compareWithClient(options.sink, options);
  const kafka = await startKafka({ jvmArgs: ['-Xmx1g'] });
  for (const workload of options.workloads) {
    const { name, records, description } = workload;
    console.log(`\n${name}, ${formatNumber(records)} records: ${description}`);
    await (options.variants ? compareVariants : compare)(workload, kafka, options);
  }
});

async function compare(workload: Workload, kafka: KafkaCluster, options: BenchOptions) {
  const products = [
    ...(options.only === 'debezium' ? [] : [tailrace()]),
    ...(options.only === 'tailrace' ? [] : [debezium(options.debeziumVersion)]),
  ];
  const backlog = await loadBacklog(workload, products, kafka, options.set ?? {});

  // Taking turns spreads any drift of the machine over both products.
  const rounds = new Map(products.map((product) => [product.name, [] as Measurement[]]));
  for (let round = 1; round <= options.rounds; round++) {
    for (const product of products) {
      const measurement = await backlog.drain(product);
      rounds.get(product.name)!.push(measurement);
      const rate = formatNumber(measurement.recordsPerSecond);
      console.error(`  round ${round}, ${product.name}: ${rate} records/s`);
    }
  }
  console.log(formatReport(rounds));

  if (options.profile) {
    const file = path.resolve(`${workload.name}.cpuprofile`);
    await backlog.drain(tailrace(profileArgs(file)));
    console.log(`\n${file}\n${summariseProfile(file)}`);
  }
  await backlog.stop();
}
