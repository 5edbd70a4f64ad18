import { FatalError } from '../../errors.js';

const ABSOLUTE =
  /^(\d{4}-\d\d-\d\d)(?:[T\s]+(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?)?\s*(Z|UTC|GMT|(?:UTC|GMT)?([+-])(\d\d?)(?::?(\d\d))?(?: UTC)?)?$/i;
const RELATIVE = /^((?:\d+(?:\.\d+)?\s*[a-z]+\s*)+?)(?:\sago)?$/i;
const UNITS: readonly (readonly [names: RegExp, millis: number])[] = [
  [/^(?:s|secs?|seconds?)$/i, 1000],
  // A capital M is as likely to mean months.
  [/^m$/, 60_000],
  [/^(?:mins?|minutes?)$/i, 60_000],
  [/^(?:h|hrs?|hours?)$/i, 3_600_000],
  [/^(?:d|days?)$/i, 86_400_000],
  [/^(?:w|weeks?)$/i, 604_800_000],
];

/** In milliseconds since 1970. */
export function parseTime(typed: string, now: number): number {
  const text = typed.trim();
  const time = sinceEpoch(text) ?? absolute(text) ?? relative(text, now);
  if (time !== undefined && !Number.isNaN(new Date(time).getTime())) return time;
  throw new FatalError(
    `"${typed}" is not a time that can be read in only one way.`,
    'Give one such as "2026-03-14 09:30 UTC", 2026-03-14T10:30:00+01:00 or "90 minutes ago", or a record\'s source.ts_ms.',
  );
}

function sinceEpoch(text: string): number | undefined {
  if (/^\d{13}$/.test(text)) return Number(text);
  return /^\d{10}$/.test(text) ? Number(text) * 1000 : undefined;
}

function absolute(text: string): number | undefined {
  const match = ABSOLUTE.exec(text);
  if (!match) return undefined;
  const [, day, hour = '0', minute = '00', second = '00', fraction = '', zone, sign, ...offset] =
    match;
  const clock = `${day}T${hour.padStart(2, '0')}:${minute}:${second}`;
  const asUtc = new Date(`${clock}.${fraction.padEnd(3, '0').slice(0, 3)}Z`);
  const [hours = 0, minutes = 0] = offset.map((part) => Number(part ?? 0));
  // Date would take 30 February for a day in March.
  if (!asUtc.toJSON()?.startsWith(clock) || hours > 14 || minutes > 59) return undefined;
  if (!zone) {
    throw new FatalError(
      `"${text}" has no time zone, and yours, the server's and this machine's may all differ.`,
      `Add one, as in ${clock}Z for UTC or ${clock}+01:00.`,
    );
  }
  return asUtc.getTime() - (sign === '-' ? -1 : 1) * (hours * 60 + minutes) * 60_000;
}

function relative(text: string, now: number): number | undefined {
  const amounts = RELATIVE.exec(text)?.[1];
  if (amounts === undefined) return undefined;
  let time = now;
  for (const [, count, name] of amounts.matchAll(/([\d.]+)\s*([a-z]+)/gi))
    time -= Number(count) * (UNITS.find(([names]) => names.test(name!))?.[1] ?? NaN);
  return Math.round(time);
}
