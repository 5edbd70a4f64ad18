import { Command, InvalidArgumentError, Option } from 'commander';
import { NO_CLOUD_METADATA } from '../support/child.js';
import { projectPath } from '../support/project.js';
import { runScript } from '../support/script.js';
import { BROKERS } from './brokers/index.js';
import { Logbook } from './logbook.js';
import { soak, type SoakOptions } from './soak.js';

const atLeast = (least: number) => (text: string) => {
  if (/^\d+(\.\d+)?$/.test(text) && Number(text) >= least) return Number(text);
  throw new InvalidArgumentError(`Give a number from ${least}.`);
};

const command = new Command('npm run soak --')
  .description('Runs the gateway through seeded faults, and audits what it delivered.')
  .addOption(new Option('--sink <name>').choices(Object.keys(BROKERS)).default('kafka'))
  .option('--minutes <n>', 'how long; each fault strikes at least once', atLeast(0), 5)
  .option('--seed <n>', 'chooses the faults, the writes and the DDL', atLeast(0), 1)
  .option('--rate <n>', 'changes a second, roughly', atLeast(1), 200)
  .option('--exactly-once', 'on Kafka: transactions, and a standby')
  .parse();
const options = command.opts<SoakOptions>();
const { sink, minutes, seed, exactlyOnce } = options;
if (exactlyOnce && sink !== 'kafka') command.error('error: --exactly-once needs --sink kafka');

await runScript(async () => {
  Object.assign(process.env, NO_CLOUD_METADATA);
  const logbook = new Logbook();
  const figures = await soak(options, logbook).catch((error: unknown) => {
    logbook.problem((error as Error).stack!);
    return ['it did not finish'];
  });
  const name = `${sink}${exactlyOnce ? '-exactly-once' : ''}`;
  const logs = projectPath('build/soak', `${name}-${seed}-${process.pid}`);
  logbook.saveLogs(logs);
  logbook.note(`The gateways' logs are in ${logs}`);
  const result = `${name}, ${minutes} min, seed ${seed}: ${figures.join(', ')}`;
  if (logbook.problems.length > 0) throw new Error(`FAILED ${result}`);
  console.log(`PASSED ${result}`);
});
