import { styleText } from 'node:util';
import { FatalError } from '../errors.js';
import { neutralise } from '../monitor/readable.js';
import type { Finding, SourceReport } from '../source/source.js';
import type { Checkpoint } from '../state/store.js';
import { openSink } from './wiring/sinks.js';
import { takeOver } from './takeover.js';
import type { Gateway } from './wiring/with-gateway.js';

const MARKS = {
  ok: ['green', 'ok     '],
  warning: ['yellow', 'warning'],
  error: ['red', 'error  '],
} as const;
const INDENT = ' '.repeat(9);

/** Reports on every part, whatever is wrong with the others. It is safe beside a running gateway. */
export async function check(gateway: Gateway): Promise<void> {
  const { source, connections, redact } = gateway;
  // A reader that leaves early, as `head` does, is no fault of ours.
  process.stdout.on('error', () => {});
  const report = new Report((text) => process.stdout.write(`${text}\n`), redact);
  report.add('ok', 'The properties are valid.');

  const saved = await checkState(gateway, report);
  const found = await report.attempt(
    () => source.check(saved),
    ({ server }) => `Connected to ${server}.`,
  );
  for (const { level, problem, remedy } of found?.findings ?? [])
    report.add(level, problem, remedy);
  for (const connection of connections) {
    await report.attempt(
      () => openSink(connection).finally(() => connection.sink.close()),
      () => `The ${connection.name} sink is ready.`,
    );
  }
  report.finish(found?.tables ?? []);
  if (report.errors > 0) process.exitCode = 1;
  await new Promise((flushed) => process.stdout.write('', flushed));
}

async function checkState(gateway: Gateway, report: Report): Promise<Checkpoint | undefined> {
  const { store } = gateway;
  const state = await report.attempt(
    async () => {
      const own = await store.load();
      if (!own) gateway.assertNoStateLeftBehind();
      return { own, taken: own ? undefined : await takeOver(gateway) };
    },
    ({ own, taken }) => {
      if (own) return `A position is saved in ${store.location}.`;
      const saving = `The first run will save its position in ${store.location}.`;
      if (!taken) return saving;
      return `${saving}\nIt will take over from Debezium's offset in ${taken.location}: ${taken.summary}.`;
    },
  );
  for (const { level, problem, remedy } of state?.taken?.findings ?? [])
    report.add(level, problem, remedy);
  const warnings =
    state &&
    (await report.attempt(
      () => store.check(),
      () => 'The state can be written.',
    ));
  for (const { problem, remedy } of warnings ?? []) report.add('warning', problem, remedy);
  return state?.own ?? state?.taken?.checkpoint;
}

class Report {
  errors = 0;

  constructor(
    private readonly print: (line: string) => void,
    private readonly redact: (text: string) => string,
  ) {}

  add(level: Finding['level'] | 'ok', text: string, remedy?: string): void {
    const [colour, mark] = MARKS[level];
    if (level === 'error') this.errors++;
    this.print(`${process.stdout.isTTY ? styleText(colour, mark) : mark}  ${this.clean(text)}`);
    if (remedy) this.print(INDENT + this.clean(remedy));
  }

  async attempt<T>(
    step: () => Promise<T>,
    describe: (result: T) => string,
  ): Promise<T | undefined> {
    try {
      const result = await step();
      this.add('ok', describe(result));
      return result;
    } catch (error) {
      if (!(error instanceof FatalError)) throw error;
      this.add('error', error.problem, error.remedy);
      return undefined;
    }
  }

  finish(tables: SourceReport['tables']): void {
    const width = tables.reduce(
      (widest, { table }) => Math.max(widest, table.length),
      'Table'.length,
    );
    if (tables.length > 0) this.print(`\n${'Table'.padEnd(width)}  Topic`);
    for (const { table, topic } of tables)
      this.print(neutralise(`${table.padEnd(width)}  ${topic}`));
    const problems = this.errors === 1 ? '1 problem' : `${this.errors} problems`;
    this.print(this.errors === 0 ? '\nReady to run.' : `\n${problems} to fix.`);
  }

  private clean(text: string): string {
    return this.redact(text).split('\n').map(neutralise).join(`\n${INDENT}`);
  }
}
