import { Command, InvalidArgumentError, Option } from 'commander';
import type { Properties } from '../tools/support/properties.js';
import { INCREMENTAL, incrementalWorkload } from './incremental.js';
import { sinkNames } from './sink.js';
import { type Workload, readWorkload, workloadNames } from './workload.js';

export interface BenchOptions {
  workloads: Workload[];
  rounds: number;
  set?: Properties;
  only?: 'tailrace' | 'debezium';
  debeziumVersion: string;
  profile?: boolean;
  sink?: string;
  variants?: true | string;
  records?: number;
  latency?: boolean;
  scaling?: boolean;
  chart?: string;
}

export function parseOptions(): BenchOptions {
  const known = [...workloadNames(), INCREMENTAL];
  const command = new Command('npm run bench --')
    .description('Times Tailrace and tuned Debezium in turn, on one backlog, into one broker.')
    .argument('[workload...]', `a .sql file, or one of: ${known.join(', ')}`)
    .option('--rounds <n>', 'runs of each product, of which the median counts', parseCount, 3)
    .option('--set <key=value>', 'a property for both products; repeatable', addProperty)
    .addOption(new Option('--only <product>', 'run one product').choices(['tailrace', 'debezium']))
    .option('--debezium-version <version>', 'the release to compare with', '3.7.1.Final')
    .option('--profile', 'run Tailrace once more, and write <workload>.cpuprofile')
    .addOption(
      new Option('--sink <name>', "time Tailrace beside this sink's client library instead")
        .choices(sinkNames())
        .conflicts('only'),
    )
    .addOption(
      new Option(
        '--variants [pattern]',
        'time each format, transform and store instead, or those that match',
      ).conflicts(['sink', 'only', 'profile']),
    )
    .addOption(
      new Option('--latency', 'time commit to consumer, and idle CPU, instead').conflicts([
        'sink',
        'variants',
        'profile',
      ]),
    )
    .addOption(
      new Option(
        '--scaling',
        'time ten times the rows, tables, columns and partitions instead',
      ).conflicts(['sink', 'variants', 'latency', 'only', 'profile', 'chart']),
    )
    .addOption(
      new Option('--chart <file>', 'draw the ratios into an SVG file').conflicts([
        'sink',
        'variants',
        'latency',
        'only',
      ]),
    )
    .option(
      '--records <n>',
      'with --sink or incremental, the size of the backlog, rounded up to thousands',
      parseCount,
    )
    .parse();
  const options = command.opts<Omit<BenchOptions, 'workloads'>>();
  if (options.profile && options.only === 'debezium') {
    command.error('error: --profile profiles Tailrace, which --only debezium leaves out');
  }
  if (options.sink && command.args.length > 0) {
    command.error('error: --sink has a workload of its own; --records sets its size');
  }
  if (options.records && !options.sink && !command.args.includes(INCREMENTAL)) {
    command.error('error: --records needs --sink, or the workload incremental');
  }
  const byDefault = options.variants ? ['bulk'] : known;
  const names = command.args.length ? command.args : byDefault;
  const workloads = names.map((name) =>
    name === INCREMENTAL ? incrementalWorkload(options.records) : readWorkload(name),
  );
  return { ...options, workloads };
}

function parseCount(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give a whole number, 1 or more.');
  return Number(text);
}

function addProperty(text: string, properties?: Properties): Properties {
  const equals = text.indexOf('=');
  if (equals < 1) throw new InvalidArgumentError('Write it as key=value.');
  return { ...properties, [text.slice(0, equals)]: text.slice(equals + 1) };
}
