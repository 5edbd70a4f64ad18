// What each `time.precision.mode` makes of each temporal type.
import { ByteWriter } from '../../../bytes/byte-writer.js';
import { required, type Schema, type ValueWriter } from '../../../record/schema.js';
import { logical } from './codec.js';
import type { MomentType } from './moment-readers.js';
import { epochDays, printDate, printTime, SECONDS_PER_DAY, secondsOfDay } from './moment.js';
import type { Moment } from './moment.js';
import type { ValueOptions } from './options.js';

export interface MomentMapping {
  readonly schema: Schema;
  readonly write: (moment: Moment, writer: ValueWriter) => void;
}

type TimeMode = Exclude<ValueOptions['timeMode'], 'structured'>;

const MILLIS = 1e3;
const MICROS = 1e6;
const NANOS = 1e9;

const text = new ByteWriter();

export function momentMapping(type: MomentType, digits: number, mode: TimeMode): MomentMapping {
  if (type === 'timestamp') return zonedTimestamp(digits);
  if (mode === 'isostring') return isoString(type);
  if (type === 'date') {
    return {
      schema: required('int32', mode === 'connect' ? connect('Date') : logical('time.Date')),
      write: (moment, writer) => writer.int(epochDays(moment)),
    };
  }
  if (type === 'time') {
    if (mode === 'connect') return connectTime();
    return mode === 'nanoseconds' ? duration('NanoTime', NANOS) : duration('MicroTime', MICROS);
  }
  if (mode === 'connect') return sinceEpoch(connect('Timestamp'), MILLIS);
  if (mode === 'nanoseconds') return sinceEpoch(logical('time.NanoTimestamp'), NANOS);
  return mode === 'microseconds' || digits > 3
    ? sinceEpoch(logical('time.MicroTimestamp'), MICROS)
    : sinceEpoch(logical('time.Timestamp'), MILLIS);
}

function connect(name: string): { name: string; version: number } {
  return { name: `org.apache.kafka.connect.data.${name}`, version: 1 };
}

function fractionIn(unitsPerSecond: number, { micros }: Moment): number {
  return Math.floor((micros * unitsPerSecond) / MICROS);
}

function sinceEpoch(traits: { name: string }, unitsPerSecond: number): MomentMapping {
  return {
    schema: required('int64', traits),
    write(moment, writer) {
      const seconds = epochDays(moment) * SECONDS_PER_DAY + secondsOfDay(moment);
      const whole = seconds * unitsPerSecond;
      const fraction = fractionIn(unitsPerSecond, moment);
      if (Math.abs(whole) < Number.MAX_SAFE_INTEGER - NANOS) return writer.int(whole + fraction);
      const exact = BigInt(seconds) * BigInt(unitsPerSecond) + BigInt(fraction);
      if (exact !== BigInt.asIntN(64, exact)) {
        throw new Error(
          'a DATETIME outside the years 1677 to 2262 does not fit in nanoseconds. ' +
            'Set time.precision.mode=microseconds.',
        );
      }
      writer.bigint(exact);
    },
  };
}

function duration(name: string, unitsPerSecond: number): MomentMapping {
  return {
    schema: required('int64', logical(`time.${name}`)),
    write(moment, writer) {
      const size = secondsOfDay(moment) * unitsPerSecond + fractionIn(unitsPerSecond, moment);
      writer.int(moment.negative ? 0 - size : size);
    },
  };
}

function connectTime(): MomentMapping {
  return {
    schema: required('int32', connect('Time')),
    write(moment, writer) {
      assertTimeOfDay(moment);
      writer.int(secondsOfDay(moment) * MILLIS + fractionIn(MILLIS, moment));
    },
  };
}

function assertTimeOfDay({ negative, hour }: Moment): void {
  if (!negative && hour < 24) return;
  throw new Error(
    'a TIME is negative or 24 hours or more, which this time.precision.mode cannot carry. ' +
      'Set it to adaptive_time_microseconds.',
  );
}

function zonedTimestamp(digits: number): MomentMapping {
  return {
    schema: required('string', logical('time.ZonedTimestamp')),
    write: (moment, writer) => writeIso(moment, 'datetime', digits, writer),
  };
}

function isoString(type: Exclude<MomentType, 'timestamp'>): MomentMapping {
  const name = { date: 'IsoDate', time: 'IsoTime', datetime: 'IsoTimestamp' }[type];
  return {
    schema: required('string', logical(`time.${name}`)),
    write(moment, writer) {
      assertTimeOfDay(moment);
      let digits = 6;
      for (let rest = moment.micros; digits > 0 && rest % 10 === 0; rest /= 10) digits--;
      writeIso(moment, type, digits, writer);
    },
  };
}

function writeIso(moment: Moment, type: MomentType, digits: number, writer: ValueWriter): void {
  text.clear();
  if (type !== 'time') printDate(text, moment);
  if (type === 'datetime') text.byte(0x54);
  if (type !== 'date') printTime(text, moment, digits);
  text.byte(0x5a);
  writer.utf8(text.buffer, 0, text.length);
}
