// Tailrace alone, on one backlog, under each format and the common chains of transforms.
import { startRegistry } from '../tools/servers/registry.js';
import type { Properties } from '../tools/support/properties.js';
import { type Broker, loadBacklog, type Measurement } from './backlog.js';
import type { BenchOptions } from './options.js';
import { tailrace } from './products.js';
import { formatReport } from './report.js';
import type { Workload } from './workload.js';

const UNWRAP = { type: 'ExtractNewRecordState' };

function chain(...steps: Properties[]): Properties {
  const entries = steps.flatMap((step, index) =>
    Object.entries(step).map(
      ([key, value]) => [`debezium.transforms.t${index}.${key}`, value] as const,
    ),
  );
  return {
    'debezium.transforms': steps.map((_, index) => `t${index}`).join(),
    ...Object.fromEntries(entries),
  };
}

function format(name: string, options: Properties = {}): Properties {
  const entries = Object.entries(options).map(
    ([key, value]) => [`debezium.format.value.${key}`, value] as const,
  );
  return { 'debezium.format.value': name, ...Object.fromEntries(entries) };
}

export async function compareVariants(
  workload: Workload,
  kafka: Broker,
  options: BenchOptions,
): Promise<void> {
  // One each, since a subject holds one kind of schema.
  const registries = [await startRegistry(), await startRegistry()] as const;
  const variants: Record<string, Properties> = {
    json: {},
    'json, exactly once': { 'tailrace.delivery': 'exactly-once' },
    'json, schemas': { 'debezium.format.schemas.enable': true },
    avro: format('avro', { 'schema.registry.url': registries[0].url }),
    protobuf: format('protobuf', { 'schema.registry.url': registries[1].url }),
    cloudevents: format('cloudevents', { 'json.schemas.enable': false }),
    maxwell: format('maxwell'),
    // So that each row is one record to count.
    canal: format('canal', { 'max.rows': 1 }),
    simplestring: format('simplestring'),
    unwrap: chain(UNWRAP),
    'unwrap, fields': chain({ ...UNWRAP, 'add.fields': 'op,table,source.ts_ms' }),
    'unwrap, mask': chain(UNWRAP, { type: 'MaskField$Value', fields: 'email' }),
  };
  const pattern = new RegExp(typeof options.variants === 'string' ? options.variants : '');
  const chosen = Object.entries(variants).filter(([name]) => pattern.test(name));
  const product = tailrace();
  const backlog = await loadBacklog(workload, [product], kafka, options.set ?? {});
  await backlog.drain(product);
  const rounds = new Map(chosen.map(([name]) => [name, [] as Measurement[]]));
  for (let round = 1; round <= options.rounds; round++) {
    for (const [name, properties] of chosen) {
      rounds.get(name)!.push(await backlog.drain(product, properties));
    }
  }
  console.log(formatReport(rounds));
  await Promise.all([backlog.stop(), ...registries.map((registry) => registry.stop())]);
}
