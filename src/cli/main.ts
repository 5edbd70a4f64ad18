#!/usr/bin/env node
import { createRequire } from 'node:module';
import { Command } from 'commander';
import { check } from './check.js';
import { run, type RunOptions } from './run.js';
import { withGateway, type CommonOptions } from './with-gateway.js';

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
  .action((options: RunOptions) =>
    withGateway(program.opts<CommonOptions>(), (gateway) => run(gateway, options)),
  );

program
  .command('check')
  .description('test the properties, the server and the sink, and list what would be captured')
  .action(() => withGateway(program.opts<CommonOptions>(), check));

await program.parseAsync();
// A client library's stray timer must not keep a finished or failed gateway looking alive.
process.stdout.write('', () => process.exit());
