import { createInterface } from 'node:readline/promises';
import { FatalError } from '../../errors.js';
import type { MoveTarget } from '../../source/positions.js';
import type { Checkpoint, StateStore } from '../../state/store.js';
import { takeOver } from '../takeover.js';
import type { Gateway } from '../wiring/with-gateway.js';
import { isUntouchedSince, loadBackup, saveBackup } from './backup.js';
import { explain } from './explain.js';
import { Page, printTime } from './page.js';
import { parseTime } from './time.js';

export interface TargetOptions {
  readonly at?: string;
  readonly gtids?: string;
  readonly time?: string;
  readonly earliest?: true;
  readonly next?: true;
}

export interface ChangeOptions {
  readonly yes?: true;
  readonly dryRun?: true;
}

export async function setPosition(
  gateway: Gateway,
  options: TargetOptions & ChangeOptions,
): Promise<void> {
  const target = targetOf(options);
  await asWriter(gateway, options, async (backups, page) => {
    const own = await gateway.store.load();
    const taken = own ? undefined : await takeOver(gateway);
    const saved = own ?? taken?.checkpoint;
    if (taken) page.field('State', `Debezium's, in ${taken.location}; it is only read`);
    const checkpoint = await agreeOn(gateway, page, options, saved, target);
    if (!checkpoint) return;

    // A second try must not cost the position that capture really reached.
    const earlier = await loadBackup(backups);
    const kept =
      earlier && isUntouchedSince(earlier, own)
        ? earlier
        : { checkpoint: saved, takenAt: new Date().toISOString() };
    await saveBackup(backups, { ...kept, replacedBy: checkpoint.position });
    await gateway.store.save(checkpoint);
    page.conclude(`Saved in ${gateway.store.location}. The next start carries on from there.`);
    if (kept.checkpoint)
      page.say(`\`tailrace position restore\` puts back the backup, from ${backups.location}.`);
  });
}

export async function restorePosition(gateway: Gateway, options: ChangeOptions): Promise<void> {
  await asWriter(gateway, options, async (backups, page) => {
    const backup = await loadBackup(backups);
    if (!backup)
      throw new FatalError(
        `There is no backup in ${backups.location}.`,
        '`tailrace position set` makes one.',
      );
    if (!backup.checkpoint) {
      throw new FatalError(
        'The position was set before a first run, so there is none to put back.',
        `For a first run, remove the state in ${gateway.store.location}, with its schemas.`,
      );
    }
    const saved = await gateway.store.load();
    page.field('Backup', `taken at ${printTime(Date.parse(backup.takenAt))}`);
    const target = { kind: 'checkpoint', checkpoint: backup.checkpoint } as const;
    const checkpoint = await agreeOn(gateway, page, options, saved, target);
    if (!checkpoint) return;

    await gateway.store.save(checkpoint);
    page.conclude(`Saved in ${gateway.store.location}. The next start carries on from there.`);
    if (!saved) return;
    await saveBackup(backups, {
      checkpoint: saved,
      takenAt: new Date().toISOString(),
      replacedBy: null,
    });
    page.say('The state that it replaced is the backup now.');
  });
}

function targetOf({ at, gtids, time, earliest, next }: TargetOptions): MoveTarget {
  if (at !== undefined) return { kind: 'location', text: at };
  if (gtids !== undefined) return { kind: 'transactionIds', text: gtids };
  if (time !== undefined) return { kind: 'time', time: parseTime(time, Date.now()) };
  if (next) return { kind: 'next' };
  return { kind: earliest ? 'earliest' : 'latest' };
}

/** The state is held from before it is read, so that no gateway can move it under the plan. */
async function asWriter(
  { store, createBackupStore, redact }: Gateway,
  { yes, dryRun }: ChangeOptions,
  change: (backups: StateStore, page: Page) => Promise<void>,
): Promise<void> {
  if (store.location === 'memory') {
    throw new FatalError(
      'The memory store keeps no position from one process to the next.',
      'Set debezium.source.offset.storage to another store.',
    );
  }
  const page = new Page(redact);
  const backups = createBackupStore();
  try {
    // With nobody to agree, it will only explain.
    if (!dryRun && (yes || process.stdin.isTTY)) {
      await store.acquire().catch(explainRefusal);
      await backups.acquire();
    }
    await change(backups, page);
  } finally {
    await Promise.all([backups.close(), store.close()]);
    await page.flush();
  }
}

function explainRefusal(error: unknown): never {
  if (!(error instanceof FatalError) || !error.problem.startsWith('Another Tailrace')) throw error;
  throw new FatalError(
    error.problem,
    'A pipeline has one writer: stop the gateway and every standby, run this command, and start ' +
      'them again. With --dry-run it works while they run.',
  );
}

/** The checkpoint to save, if the operator wants it after hearing what it means. */
async function agreeOn(
  { source }: Gateway,
  page: Page,
  { yes, dryRun }: ChangeOptions,
  saved: Checkpoint | undefined,
  target: MoveTarget,
): Promise<Checkpoint | undefined> {
  const positions = await source.positions();
  const move = await positions.planMove(saved, target);
  explain(page, positions, saved, move);
  if (dryRun) {
    page.conclude('A dry run: nothing was changed.');
    return undefined;
  }
  if (yes || (await confirm())) return move.checkpoint;
  throw new FatalError('Nothing was changed.');
}

async function confirm(): Promise<boolean> {
  if (!process.stdin.isTTY) {
    throw new FatalError('Nothing was changed: there is no terminal to ask on.', 'Add --yes.');
  }
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  // Ctrl-C and Ctrl-D close it with no answer.
  const closed = new Promise<string>((resolve) => terminal.once('close', () => resolve('')));
  const answer = terminal.question('\nMove the position? [y/N] ').catch(() => '');
  return /^y(?:es)?$/i.test(
    (await Promise.race([answer, closed]).finally(() => terminal.close())).trim(),
  );
}
