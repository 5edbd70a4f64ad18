// Only the declarations: the rest is loaded when one of these commands runs.
import { Option, type Command } from 'commander';
import { withGateway, type CommonOptions } from '../wiring/with-gateway.js';
import type { ChangeOptions, TargetOptions } from './change.js';

const TARGETS = {
  '--gtids <set>': 'after these transactions',
  '--time <time>': 'a time with its zone, or one such as "2h ago"',
  '--earliest': 'the oldest change that the server still has',
  '--latest': 'the end of the binlog',
  '--next': 'after the next transaction, such as one that capture stops at',
};

export function addPositionCommand(program: Command): void {
  const common = (): CommonOptions => program.opts();
  const position = program
    .command('position')
    .description('show the saved position, or move it')
    .helpCommand(true);

  position
    .command('show', { isDefault: true })
    .description('show the position, its age and when the server may purge it')
    .option('--json', 'print one JSON object')
    // As the default command, it is also given whatever is not the name of another.
    .allowExcessArguments()
    .action(async (options: { json?: true }, { args: [word] }: Command) => {
      if (word !== undefined) {
        position.error(`error: unknown command '${word}'; position has show, set and restore`);
      }
      const { show } = await import('./show.js');
      await withGateway(common(), (gateway) => show(gateway, options));
    });

  const set = position
    .command('set')
    .description('move the position of a stopped gateway')
    .argument('[file:offset]', 'a place in the binlog between two transactions');
  const targets = Object.entries(TARGETS).map(([flags, text]) => new Option(flags, text));
  for (const option of targets) set.addOption(option);
  asking(set).action(async (at: string | undefined, options: TargetOptions & ChangeOptions) => {
    const given = targets.filter((option) => option.name() in options).length;
    if (given + (at === undefined ? 0 : 1) !== 1) {
      const flags = targets.map(({ long }) => long).join(', ');
      set.error(`error: give one target: a file:offset, or one of ${flags}`);
    }
    const { setPosition } = await import('./change.js');
    await withGateway(common(), (gateway) => setPosition(gateway, { ...options, at }));
  });

  asking(position.command('restore'))
    .description('put back the state from before the position was last moved')
    .action(async (options: ChangeOptions) => {
      const { restorePosition } = await import('./change.js');
      await withGateway(common(), (gateway) => restorePosition(gateway, options));
    });
}

function asking(command: Command): Command {
  return command
    .option('-y, --yes', 'do not ask')
    .option('--dry-run', 'only say what it would do; safe beside a running gateway');
}
