// The DEFAULT of a temporal column. As in Debezium, whose schemas registries already hold, a literal
// without an offset counts as UTC, whatever the zone of the session that declared it.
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
  const [, sign, hours, minutes] = OFFSET.exec(text) ?? [];
  if (type === 'time' || !sign || !isRealDate(moment)) return moment;

  const offset = (sign === '-' ? -60 : 60) * (Number(hours) * 60 + Number(minutes));
  setFromEpochSeconds(moment, epochDays(moment) * SECONDS_PER_DAY + secondsOfDay(moment) - offset);
  return moment;
}
