import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { type KafkaCluster, startKafka } from '../tools/servers/kafka.js';
import { runScript } from '../tools/support/script.js';
import { loadBacklog, type Measurement } from './backlog.js';
import { ratioChart } from './chart.js';
import { compareIncremental, INCREMENTAL } from './incremental.js';
import { compareLatency } from './latency.js';
import { type BenchOptions, parseOptions } from './options.js';
import { debezium, type Product, tailrace } from './products.js';
import { profileArgs, summariseProfile } from './profile.js';
import { formatNumber, formatReport, median } from './report.js';
import { compareScales } from './scaling.js';
import { compareWithClient } from './sink-comparison.js';
import { compareVariants } from './variants.js';
import type { Workload } from './workload.js';

const CHART_TITLE = "Records a second into Kafka, as a multiple of tuned Debezium's";

await runScript(async () => {
  const options = parseOptions();
  if (process.platform !== 'linux') throw new Error('The benchmark reads /proc, so needs Linux.');
  const machine = `${os.availableParallelism()} × ${os.cpus()[0]?.model}, Node ${process.version}`;
  console.log(`${machine}; medians of ${options.rounds}`);
  if (options.sink) return compareWithClient(options.sink, options);
  const secure = options.workloads.some(({ usesTls }) => usesTls);
  const kafka = await startKafka({ jvmArgs: ['-Xmx1g'], secure });
  if (options.latency) return compareLatency(productsOf(options), kafka, options);
  if (options.scaling) return compareScales(kafka, options);
  const ratios = new Map<string, number>();
  for (const workload of options.workloads) {
    const { name, records, description } = workload;
    console.log(`\n${name}, ${formatNumber(records)} records: ${description}`);
    if (name === INCREMENTAL)
      ratios.set(name, await compareIncremental(workload, productsOf(options), kafka, options));
    else if (options.variants) await compareVariants(workload, kafka, options);
    else ratios.set(name, await compare(workload, kafka, options));
    if (options.chart) fs.writeFileSync(options.chart, ratioChart(CHART_TITLE, ratios));
  }
});

function productsOf(options: BenchOptions): Product[] {
  return [
    ...(options.only === 'debezium' ? [] : [tailrace()]),
    ...(options.only === 'tailrace' ? [] : [debezium(options.debeziumVersion)]),
  ];
}

/** Returns the first product's rate as a multiple of the last's. */
async function compare(workload: Workload, kafka: KafkaCluster, options: BenchOptions) {
  const products = productsOf(options);
  const backlog = await loadBacklog(workload, products, kafka, options.set ?? {});
  // Whoever came first would pay for the broker's compiler, and for the load's last writes.
  await backlog.drain(tailrace());
  const { source, broker } = await backlog.ceilings();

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
  console.log(
    `Ceilings: ${formatNumber(source)} records/s read and dropped, ${formatNumber(broker)} sent ready-made`,
  );

  if (options.profile) {
    const file = path.resolve(`${workload.name}.cpuprofile`);
    await backlog.drain(tailrace(profileArgs(file)));
    console.log(`\n${file}\n${summariseProfile(file)}`);
  }
  await backlog.stop();
  const rates = [...rounds.values()].map((runs) => median(runs.map((run) => run.recordsPerSecond)));
  return rates[0]! / rates.at(-1)!;
}
