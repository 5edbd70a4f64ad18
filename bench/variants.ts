// Tailrace alone, on one backlog, under each format, transform and state store.
import { randomUUID } from 'node:crypto';
import type { KafkaCluster } from '../tools/servers/kafka.js';
import { startRegistry } from '../tools/servers/registry.js';
import { loadBacklog, type Measurement } from './backlog.js';
import type { BenchOptions } from './options.js';
import { tailrace } from './products.js';
import { formatReport } from './report.js';
import { stores } from './stores.js';
import { listVariants } from './variant-list.js';
import type { Workload } from './workload.js';

export async function compareVariants(
  workload: Workload,
  kafka: KafkaCluster,
  options: BenchOptions,
): Promise<void> {
  const pattern = new RegExp(typeof options.variants === 'string' ? options.variants : '');
  const product = tailrace();
  const backlog = await loadBacklog(workload, [product], kafka, options.set ?? {});
  const [avro, protobuf] = [await startRegistry(), await startRegistry()];
  const servers: { stop(): Promise<unknown> }[] = [avro, protobuf];
  const variants = listVariants(avro.url, protobuf.url);
  // A backlog's position is in a file, but a snapshot needs none.
  for (const [name, start] of workload.stream ? [] : Object.entries(stores)) {
    if (!pattern.test(`state in ${name}`)) continue;
    const store = await start(backlog.mysql);
    variants[`state in ${name}`] = store.properties;
    servers.push(store);
  }
  const chosen = Object.entries(variants).filter(([name]) => pattern.test(name));
  await backlog.drain(product);
  const rounds = new Map(chosen.map(([name]) => [name, [] as Measurement[]]));
  for (let round = 1; round <= options.rounds; round++) {
    for (const [name, properties] of chosen) {
      const fresh = workload.stream ? {} : { 'tailrace.pipeline.name': randomUUID() };
      rounds.get(name)!.push(await backlog.drain(product, { ...properties, ...fresh }));
    }
  }
  console.log(formatReport(rounds));
  await Promise.all([backlog, ...servers].map((server) => server.stop()));
}
