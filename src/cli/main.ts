#!/usr/bin/env node
import { createRequire } from 'node:module';
import { Command, Option } from 'commander';
import { closest, distance } from 'fastest-levenshtein';
import { addPositionCommand } from './position/command.js';
import type { RunOptions } from './run.js';
import type { SnapshotOptions } from './snapshot/request.js';
import type { StatusOptions } from './status.js';
import type { VerifyOptions } from './verify.js';
import { withGateway, type CommonOptions } from './wiring/with-gateway.js';

const { version, description } = createRequire(import.meta.url)('../../../package.json') as {
  version: string;
  description: string;
};

const program = new Command('tailrace')
  .description(description)
  .version(version)
  .option('-c, --config <file>', 'the properties to use (default: config/application.properties)')
  .configureHelp({ showGlobalOptions: true })
  .showHelpAfterError('Run `tailrace --help` for the commands and their options.');

program
  .command('run', { isDefault: true })
  .description('capture changes and deliver them, until stopped')
  .option('--until-current', 'exit once all that was committed before the start is delivered')
  // As the default command, it is also given whatever is not the name of another.
  .allowExcessArguments()
  .action(async (options: RunOptions, { args: [word] }: Command) => {
    if (word !== undefined) refuse(word);
    const { run } = await import('./run.js');
    await withGateway(program.opts<CommonOptions>(), (gateway) => run(gateway, options), {
      logsFailure: true,
    });
  });

program
  .command('check')
  .description('test the properties, the server and the sink, and list what would be captured')
  .allowExcessArguments()
  .action(async (_options: unknown, { args: [word] }: Command) => {
    if (word !== undefined) refuseFile(word);
    const { check } = await import('./check.js');
    await withGateway(program.opts<CommonOptions>(), check);
  });

const STEERING = ['pause', 'resume', 'stop', 'watch'];
const steering = (name: string, help: string): Option =>
  new Option(`--${name}`, help).conflicts([
    'where',
    'blocking',
    'surrogateKey',
    ...STEERING.filter((other) => other !== name),
  ]);

program
  .command('snapshot')
  .description('have the running gateway read tables again, and show the progress')
  .argument('[tables...]', 'whole names, such as shop.orders')
  .option(
    '--where <condition>',
    'only the rows that meet this SQL condition',
    (one, all?: string[]) => [...(all ?? []), one],
  )
  .option('--blocking', 'hold the stream meanwhile')
  .option('--surrogate-key <column>', 'read in the order of this column')
  .option('--no-wait', 'exit once the request is saved')
  .addOption(steering('pause', 'pause all backfills'))
  .addOption(steering('resume', 'let them go on'))
  .addOption(steering('stop', 'give up the backfills of these tables, or all'))
  .addOption(steering('watch', 'show the progress of those that are running'))
  .action(async (tables: string[], options: SnapshotOptions) => {
    const { snapshot } = await import('./snapshot/command.js');
    await withGateway(program.opts<CommonOptions>(), (gateway) =>
      snapshot(gateway, tables, options),
    );
  });

program
  .command('status')
  .description("show the running gateway's state, lag, sinks and tables")
  .option('--all', 'list every table and recent DDL statement, and the configuration')
  .option('--json', 'print everything as JSON')
  .action(async (options: StatusOptions) => {
    const { status } = await import('./status.js');
    await withGateway(program.opts<CommonOptions>(), (gateway) => status(gateway, options));
  });
addPositionCommand(program);

program
  .command('verify')
  .description('compare the tables with what was delivered; exits with 2 if they differ')
  .argument('[table...]', 'such as shop.orders (default: all that are captured)')
  .option('--repair', 'have the running gateway send what is missing, then compare again')
  .option('--sink <name>', 'the one sink to compare with (default: each)')
  .option('--keys <count>', 'how many keys to show of each kind of difference', '10')
  .option('--wait <seconds>', 'how long to wait for a gateway that is behind', '300')
  .option('--memory <MB>', 'the room for keys; less takes more passes (default: up to 235)')
  .action(async (tables: string[], options: VerifyOptions) => {
    const { verify } = await import('./verify.js');
    await withGateway(program.opts<CommonOptions>(), (gateway) => verify(gateway, tables, options));
  });

function refuseFile(file: string): never {
  return program.error(`error: name the properties with --config ${file}`);
}

function refuse(word: string): never {
  if (/[./]/.test(word)) refuseFile(word);
  const nearest = closest(
    word,
    program.commands.map((command) => command.name()),
  );
  const hint = distance(word, nearest) <= 2 ? `\n(Did you mean ${nearest}?)` : '';
  return program.error(`error: unknown command '${word}'${hint}`);
}

await program.helpCommand(true).parseAsync();
// Neither a client library's stray timer nor a write that nobody reads may keep a finished or
// failed gateway looking alive.
process.exit();
