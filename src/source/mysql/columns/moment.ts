// A temporal value in parts, on the proleptic Gregorian calendar.
import { putShortDigits, type ByteWriter } from '../../../bytes/byte-writer.js';

export interface Moment {
  year: number;
  month: number;
  day: number;
  /** Up to 838 in a TIME. */
  hour: number;
  minute: number;
  second: number;
  micros: number;
  /** Only a TIME can be. */
  negative: boolean;
}

export const SECONDS_PER_DAY = 86_400;

const DAYS_PER_ERA = 146_097;
/** From 0000-03-01, where eras start so that a leap day ends its year. */
const DAYS_BEFORE_EPOCH = 719_468;
const MONTH_LENGTHS = [0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];

export function zeroMoment(): Moment {
  return { year: 0, month: 0, day: 0, hour: 0, minute: 0, second: 0, micros: 0, negative: false };
}

/** False for the zero, partial and impossible dates that a lax server stores. */
export function isRealDate({ year, month, day }: Moment): boolean {
  if (day === 0) return false;
  if (day <= (MONTH_LENGTHS[month] ?? 0)) return true;
  return month === 2 && day === 29 && year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0);
}

export function epochDays({ year, month, day }: Moment): number {
  // One era later, so that every division is of a positive number.
  const years = year + 400 - (month <= 2 ? 1 : 0);
  const leapDays = (years >> 2) - ((years / 100) | 0) + ((years / 400) | 0);
  const dayOfYear = (((153 * (month > 2 ? month - 3 : month + 9) + 2) / 5) | 0) + day - 1;
  return years * 365 + leapDays + dayOfYear - DAYS_PER_ERA - DAYS_BEFORE_EPOCH;
}

export function secondsOfDay({ hour, minute, second }: Moment): number {
  return hour * 3600 + minute * 60 + second;
}

/** For instants from 1970 on. */
export function setFromEpochSeconds(moment: Moment, seconds: number): void {
  const days = Math.floor(seconds / SECONDS_PER_DAY);
  const time = (seconds - days * SECONDS_PER_DAY) | 0;
  moment.hour = (time / 3600) | 0;
  moment.minute = ((time / 60) | 0) % 60;
  moment.second = time % 60;

  const quarterDays = (days + DAYS_BEFORE_EPOCH) * 4 + 3;
  const century = (quarterDays / DAYS_PER_ERA) | 0;
  const inCentury = (quarterDays % DAYS_PER_ERA) | 3;
  const dayOfYear = (inCentury % 1461) >> 2;
  const monthsFromMarch = ((5 * dayOfYear + 2) / 153) | 0;
  moment.day = dayOfYear - (((153 * monthsFromMarch + 2) / 5) | 0) + 1;
  moment.month = monthsFromMarch < 10 ? monthsFromMarch + 3 : monthsFromMarch - 9;
  moment.year = century * 100 + ((inCentury / 1461) | 0) + (moment.month <= 2 ? 1 : 0);
}

export function printDate(out: ByteWriter, { year, month, day }: Moment): void {
  out.digits(year, 4);
  printPairs(out, 0x2d, month, day);
}

export function printTime(out: ByteWriter, moment: Moment, fractionDigits: number): void {
  if (moment.negative) out.byte(0x2d);
  out.digits(moment.hour, moment.hour > 99 ? 3 : 2);
  printPairs(out, 0x3a, moment.minute, moment.second);
  if (fractionDigits === 0) return;
  out.byte(0x2e);
  out.digits(moment.micros, 6);
  out.length -= 6 - fractionDigits;
}

/** Two digits each, after a separator. */
function printPairs(out: ByteWriter, separator: number, first: number, second: number): void {
  out.reserve(8);
  const { view, length } = out;
  view.setUint8(length, separator);
  view.setUint8(putShortDigits(view, length + 1, first, 2), separator);
  out.length = putShortDigits(view, length + 4, second, 2);
}

const DATE_LITERAL =
  /^(\d{4}|\d{2})\D?(\d{1,2})\D?(\d{1,2})(?:[ T]*(\d{1,2})(?:\D?(\d{1,2})(?:\D?(\d{1,2})(?:\.(\d*))?)?)?)?/;
const TIME_WITH_COLONS = /^(-?)(?:(\d+) +)?(\d+):(\d+)(?::(\d+))?(?:\.(\d*))?$/;
const TIME_AS_NUMBER = /^(-?)()(\d*)(\d\d)(\d\d)(?:\.(\d*))?$/;

/** A literal of a date, with or without a time, in the spellings that the server takes. */
export function parseDateLiteral(literal: string): Moment | undefined {
  if (/^0+$/.test(literal)) return zeroMoment();
  // Without separators, the length says whether the year has its century.
  const isShort = /^(\d{6}|\d{12})(\.|$)/.test(literal);
  const parts = DATE_LITERAL.exec(isShort ? `${literal.slice(0, 2)}-${literal.slice(2)}` : literal);
  if (!parts) return undefined;
  const [year = 0, month = 0, day = 0, hour = 0, minute = 0, second = 0] = numbers(parts.slice(1));
  const century = parts[1]!.length > 2 || month + day === 0 ? 0 : year < 70 ? 2000 : 1900;
  const micros = microsOf(parts[7]);
  return { year: year + century, month, day, hour, minute, second, micros, negative: false };
}

export function parseTimeLiteral(literal: string): Moment | undefined {
  const parts =
    TIME_WITH_COLONS.exec(literal) ?? TIME_AS_NUMBER.exec(literal.replace(/\d/, '000$&'));
  if (!parts) return undefined;
  const [days = 0, hours = 0, minute = 0, second = 0] = numbers(parts.slice(2));
  const time = { hour: days * 24 + hours, minute, second, micros: microsOf(parts[6]) };
  return { ...zeroMoment(), ...time, negative: parts[1] === '-' };
}

function numbers(parts: readonly (string | undefined)[]): number[] {
  return parts.map((part) => Number(part ?? 0));
}

function microsOf(fraction = ''): number {
  return Number(fraction.padEnd(6, '0').slice(0, 6));
}
