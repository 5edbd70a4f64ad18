// Each temporal type as each wire lays it out.
import { int32At, uintAt } from '../../../bytes/numbers.js';
import type { Wire } from './codec.js';
import { isRealDate, setFromEpochSeconds, zeroMoment, type Moment } from './moment.js';

export type MomentType = 'date' | 'time' | 'datetime' | 'timestamp';

/** The result is good until the next call. */
type ReadMoment = (buffer: Buffer, start: number, end: number) => Moment;

const moment = zeroMoment();

/** Microseconds in one unit of a fraction that takes this many bytes. */
const FRACTION_UNITS = [0, 10_000, 100, 1];

function set(
  year: number,
  month: number,
  day: number,
  hour: number,
  minute: number,
  second: number,
): Moment {
  moment.year = year;
  moment.month = month;
  moment.day = day;
  moment.hour = hour;
  moment.minute = minute;
  moment.second = second;
  moment.micros = 0;
  moment.negative = false;
  return moment;
}

/** Of up to three bytes. */
function bigEndian(buffer: Buffer, start: number, end: number): number {
  let bits = 0;
  for (let at = start; at < end; at++) bits = (bits << 8) | buffer[at]!;
  return bits;
}

function threeBytes(buffer: Buffer, at: number): number {
  return (buffer[at]! << 16) | (buffer[at + 1]! << 8) | buffer[at + 2]!;
}

function fraction(buffer: Buffer, start: number, end: number): number {
  return start < end ? bigEndian(buffer, start, end) * FRACTION_UNITS[end - start]! : 0;
}

function epochSeconds(buffer: Buffer, start: number): number {
  return buffer[start]! * 2 ** 24 + threeBytes(buffer, start + 1);
}

function instant(seconds: number, micros: number): Moment {
  set(0, 0, 0, 0, 0, 0).micros = micros;
  // The zero date is stored as the epoch, which is itself out of range.
  if (seconds > 0 || micros > 0) setFromEpochSeconds(moment, seconds);
  return moment;
}

const readDate: ReadMoment = (buffer, start) => {
  const bits = buffer[start]! | (buffer[start + 1]! << 8) | (buffer[start + 2]! << 16);
  return set(bits >> 9, (bits >> 5) & 15, bits & 31, 0, 0, 0);
};

const readDateOfDatetime: ReadMoment = (buffer, start) => {
  const date = (threeBytes(buffer, start) & 0x7fffff) >> 1;
  const months = date >> 5;
  return set((months / 13) | 0, months % 13, date & 31, 0, 0, 0);
};

const BINLOG: Record<MomentType, ReadMoment> = {
  date: readDate,
  datetime(buffer, start, end) {
    readDateOfDatetime(buffer, start, end);
    const time = threeBytes(buffer, start + 2);
    moment.hour = (time >> 12) & 31;
    moment.minute = (time >> 6) & 63;
    moment.second = time & 63;
    moment.micros = fraction(buffer, start + 5, end);
    return moment;
  },
  timestamp: (buffer, start, end) =>
    instant(epochSeconds(buffer, start), fraction(buffer, start + 4, end)),
  time(buffer, start, end) {
    // Whole and fraction are one number, offset so that it sorts as bytes.
    const fractionRange = 256 ** (end - start - 3);
    const signed = buffer.readUIntBE(start, end - start) - 0x800000 * fractionRange;
    const whole = Math.floor(Math.abs(signed) / fractionRange);
    set(0, 0, 0, whole >> 12, (whole >> 6) & 63, whole & 63);
    moment.micros = (Math.abs(signed) % fractionRange) * FRACTION_UNITS[end - start - 3]!;
    moment.negative = signed < 0;
    return moment;
  },
};

/** HHMMSS or YYYYMMDD as a decimal number. */
function decimalParts(value: number): [number, number, number] {
  return [Math.floor(value / 10_000), Math.floor(value / 100) % 100, value % 100];
}

const OLD_BINLOG: Record<MomentType, ReadMoment> = {
  date: readDate,
  datetime(buffer, start) {
    const digits = Number(buffer.readBigUInt64LE(start));
    return set(...decimalParts(Math.floor(digits / 1e6)), ...decimalParts(digits % 1e6));
  },
  timestamp: (buffer, start) => instant(buffer.readUInt32LE(start), 0),
  time(buffer, start) {
    const digits = buffer.readIntLE(start, 3);
    set(0, 0, 0, ...decimalParts(Math.abs(digits))).negative = digits < 0;
    return moment;
  },
};

/** The binary protocol leaves out trailing parts that are zero. */
const readResultDate: ReadMoment = (buffer, start, end) => {
  if (start === end) return set(0, 0, 0, 0, 0, 0);
  set(uintAt(buffer, start, 2), buffer[start + 2]!, buffer[start + 3]!, 0, 0, 0);
  return withResultTime(buffer, start + 4, end);
};

const readResultTime: ReadMoment = (buffer, start, end) => {
  if (start === end) return set(0, 0, 0, 0, 0, 0);
  set(0, 0, 0, buffer.readUInt32LE(start + 1) * 24, 0, 0).negative = buffer[start] === 1;
  return withResultTime(buffer, start + 5, end);
};

function withResultTime(buffer: Buffer, start: number, end: number): Moment {
  if (start === end) return moment;
  moment.hour += buffer[start]!;
  moment.minute = buffer[start + 1]!;
  moment.second = buffer[start + 2]!;
  if (start + 3 < end) moment.micros = int32At(buffer, start + 3);
  return moment;
}

export function momentReader(type: MomentType, wire: Wire): ReadMoment {
  if (wire === 'snapshot') return type === 'time' ? readResultTime : readResultDate;
  return (wire === 'binlog' ? BINLOG : OLD_BINLOG)[type];
}

/** Every cell is asked this before it is decoded, so it reads no more than it must. */
export function realDateTest(
  type: MomentType,
  wire: Wire,
): (buffer: Buffer, start: number, end: number) => boolean {
  const read = momentReader(type, wire);
  if (read === BINLOG.datetime)
    return (buffer, start, end) => isRealDate(readDateOfDatetime(buffer, start, end));
  if (read === BINLOG.timestamp) {
    return (buffer, start, end) =>
      epochSeconds(buffer, start) > 0 || isRealDate(read(buffer, start, end));
  }
  return (buffer, start, end) => isRealDate(read(buffer, start, end));
}
