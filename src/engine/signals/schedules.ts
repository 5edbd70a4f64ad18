import { Cron } from 'croner';
import type { FamilyMember, ValuesOf } from '../../config/option.js';
import type { Settings } from '../../config/settings.js';
import type { BackfillProgress } from '../../source/backfill.js';
import type { ChannelContext } from './channel.js';
import { isUnfinished } from './progress.js';
import { scheduleOptions } from './schedule-options.js';

interface Schedule {
  readonly name: string;
  readonly cron: string;
  readonly timezone: string;
  readonly tables: readonly string[];
  readonly filter: string | undefined;
}

export function gatherSchedules(
  values: ValuesOf<typeof scheduleOptions>,
  settings: Pick<Settings, 'report'>,
): Schedule[] {
  const names = Object.values(values).flatMap((family) => family.map(({ parts }) => parts[0]!));
  return [...new Set(names)].flatMap((name) => {
    const own = <T>(family: readonly FamilyMember<T>[]): T | undefined =>
      family.find(({ parts }) => parts[0] === name)?.value;
    const [cron, tables, timezone = 'UTC'] = [
      own(values.crons),
      own(values.tables),
      own(values.zones),
    ];
    const key = scheduleOptions.prefix + name;
    const problem = cron === undefined ? 'is required' : problemOf(cron, timezone);
    if (problem) settings.report(`${key}.cron ${problem}.`);
    if (!tables?.length) settings.report(`${key}.tables is required.`);
    return cron && tables ? { name, cron, timezone, tables, filter: own(values.conditions) } : [];
  });
}

function problemOf(cron: string, timezone: string): string | undefined {
  const expected = 'must be a cron expression such as 30 2 * * SUN, with no quotes or comment';
  // The library would take it for a date.
  if (cron.includes(':')) return expected;
  const validity = Cron.validate(cron, { timezone });
  if (!validity.valid) {
    return validity.field ? `${expected}; its ${validity.field} field is wrong` : expected;
  }
  return new Cron(cron, { timezone }).nextRun() ? undefined : 'names a time that never comes';
}

/** `progress` includes what an earlier run left unfinished. */
export function startSchedule(
  { name, cron, timezone, tables, filter }: Schedule,
  progress: () => BackfillProgress,
  { inbox, log, stopped }: Omit<ChannelContext, 'pollIntervalMs'>,
): void {
  const stem = `schedule:${name}@`;
  const tick = (): void => {
    const unfinished = [
      ...inbox.waiting.map(({ signal }) => signal),
      ...progress().tables.filter(isUnfinished),
    ];
    if (unfinished.some(({ id }) => id.startsWith(stem))) {
      log.warn(`The scheduled reload ${name} is left out, as its last run has not ended.`);
      return;
    }
    const id = stem + new Date().toISOString();
    const conditions = filter === undefined ? [] : [{ table: '.*', filter }];
    const request = { type: 'execute-snapshot', id, tables, blocking: false, conditions } as const;
    void inbox.submit(request, 'schedule');
  };
  const job = new Cron(cron, { timezone }, tick);
  stopped.addEventListener('abort', () => job.stop());
  log.info(`The reload ${name} is scheduled.`, { next: job.nextRun()?.toISOString() });
}
