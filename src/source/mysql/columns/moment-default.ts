// The DEFAULT of a temporal column, as the server stores it.
import type { ColumnDefault, ColumnDefinition } from '../schema/definitions.js';
import { epochDays, isRealDate, parseDateLiteral, parseTimeLiteral } from './moment.js';
import { SECONDS_PER_DAY, secondsOfDay, setFromEpochSeconds, type Moment } from './moment.js';

const OFFSET = /([+-])(\d\d?):(\d\d)$/;

export function momentDefault(
  { type, length = 0 }: ColumnDefinition,
  declared: Exclude<ColumnDefault, { kind: 'now' }>,
): Moment | undefined {
  const text = declared.text.trim();
  const moment = (type === 'time' ? parseTimeLiteral : parseDateLiteral)(text);
  if (!moment) return undefined;
  moment.micros -= moment.micros % 10 ** (6 - length);
  if (type === 'time' || !isRealDate(moment)) return moment;

  const seconds = epochDays(moment) * SECONDS_PER_DAY + secondsOfDay(moment);
  const sessionZone = (declared.kind === 'string' && declared.offset) || 'SYSTEM';
  const from = offsetSeconds(OFFSET.test(text) ? text : sessionZone, seconds);
  const to = type === 'timestamp' ? 0 : offsetSeconds(sessionZone, seconds);
  if (from !== to) setFromEpochSeconds(moment, seconds - from + to);
  return moment;
}

/** The binlog does not say which zone SYSTEM is, so it counts as UTC. */
function offsetSeconds(zone: string, localSeconds: number): number {
  if (zone === 'SYSTEM') return 0;
  const printedAt = (seconds: number): string =>
    new Date(seconds * 1000).toLocaleString('en', { timeZone: zone, timeZoneName: 'longOffset' });
  if (OFFSET.test(zone)) return parseOffset(zone);
  return parseOffset(printedAt(localSeconds - parseOffset(printedAt(localSeconds))));
}

function parseOffset(text: string): number {
  const [, sign, hours = 0, minutes = 0] = OFFSET.exec(text) ?? [];
  return (sign === '-' ? -60 : 60) * (Number(hours) * 60 + Number(minutes));
}
