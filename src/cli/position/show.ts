import { FatalError } from '../../errors.js';
import type { Place, Standing } from '../../source/positions.js';
import { takeOver } from '../takeover.js';
import type { Gateway } from '../wiring/with-gateway.js';
import { Page, printBytes, printDuration, printTime } from './page.js';

interface Report {
  readonly state: string;
  readonly origin: 'tailrace' | 'debezium' | 'none';
  readonly place?: Place;
  readonly unfinished: readonly string[];
  readonly standing?: Standing;
  /** Why there is no standing. */
  readonly failure?: FatalError;
}

/** It only reads, so it is safe beside a running gateway. */
export async function show(gateway: Gateway, { json }: { json?: true }): Promise<void> {
  const page = new Page(gateway.redact);
  const report = await look(gateway).finally(() => gateway.store.close());
  if (json) process.stdout.write(`${toJson(report, gateway.redact)}\n`);
  else print(page, report);
  if (report.failure) process.exitCode = 1;
  await page.flush();
}

async function look(gateway: Gateway): Promise<Report> {
  const own = await gateway.store.load();
  const taken = own ? undefined : await takeOver(gateway);
  const saved = own ?? taken?.checkpoint;
  const state = taken?.location ?? gateway.store.location;
  if (!saved) return { state, origin: 'none', unfinished: [] };
  const positions = await gateway.source.positions();
  const report: Report = {
    state,
    origin: own ? 'tailrace' : 'debezium',
    place: positions.placeOf(saved),
    unfinished: positions.unfinishedIn(saved),
  };
  try {
    return { ...report, standing: await positions.standingOf(saved) };
  } catch (error) {
    if (error instanceof FatalError) return { ...report, failure: error };
    throw error;
  }
}

function print(page: Page, { state, origin, place, unfinished, standing, failure }: Report): void {
  if (!place) return page.say(`No position is saved in ${state}: the next run is a first run.`);
  page.place('Position', place);
  page.field(
    'State',
    state,
    origin === 'debezium' ? "Debezium's; the first run takes it over" : undefined,
  );
  page.field('Under way', unfinished.join(', '));
  if (failure) page.advise('Error', failure);
  if (!standing) return;
  const { server, pendingSince, pendingBytes, marginBytes } = standing;
  page.field('Server', server);
  page.field(
    'Age',
    pendingSince === undefined
      ? 'up to date'
      : `${printDuration(ageOf(standing))}: ${printBytes(pendingBytes)} to read, from ${printTime(pendingSince)} on`,
  );
  page.field(
    'Purge',
    ...describePurge(standing),
    marginBytes > 0 ? `${printBytes(marginBytes)} of older log goes first` : 'no older log is left',
  );
}

function describePurge({ now, expiresAt, roomBytes }: Standing): string[] {
  const limits: string[] = [];
  if (expiresAt !== undefined) {
    limits.push(
      expiresAt > now
        ? `in ${printDuration((expiresAt - now) / 1000)} at the earliest, at ${printTime(expiresAt)}`
        : `at any moment: it expired at ${printTime(expiresAt)}`,
    );
  }
  if (roomBytes !== undefined)
    limits.push(`once the server has logged ${printBytes(roomBytes)} more`);
  return limits.length > 0
    ? limits
    : ["not by the server's own settings; a managed service has its own"];
}

function ageOf({ now, pendingSince = now }: Standing): number {
  return Math.max(0, Math.floor((now - pendingSince) / 1000));
}

/** Every field is always there, null if it does not apply. */
function toJson(report: Report, redact: (text: string) => string): string {
  const { state, origin, place, unfinished, standing, failure } = report;
  const iso = (time: number | undefined): string | null =>
    time === undefined ? null : new Date(time).toISOString();
  return JSON.stringify({
    state: redact(state),
    origin,
    position: place?.location ?? null,
    gtids: place?.transactionIds ?? null,
    unfinished,
    server: standing?.server ?? null,
    ageSeconds: standing ? ageOf(standing) : null,
    pendingSince: iso(standing?.pendingSince),
    pendingBytes: standing?.pendingBytes ?? null,
    marginBytes: standing?.marginBytes ?? null,
    expiresAt: iso(standing?.expiresAt),
    roomBytes: standing?.roomBytes ?? null,
    error: failure ? redact(failure.message) : null,
  });
}
