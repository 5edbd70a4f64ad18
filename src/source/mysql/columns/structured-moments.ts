// `time.precision.mode=structured`: the parts as they are stored, zero dates included.
import { optional, structSchema, type Schema, type Value } from '../../../record/schema.js';
import { PlainStruct } from '../../../record/values.js';
import { logical } from './codec.js';
import type { MomentMapping } from './moment-mappings.js';
import type { MomentType } from './moment-readers.js';
import type { Moment } from './moment.js';

type Parts = Record<string, [Schema, (moment: Moment) => Value]>;

const int8 = optional('int8');
const int32 = optional('int32');
const string = optional('string');

const DATE: Parts = {
  year: [int32, ({ year }) => year],
  month: [int8, ({ month }) => month],
  day: [int8, ({ day }) => day],
};
const TIME: Parts = {
  hour: [int8, ({ hour }) => hour],
  minute: [int8, ({ minute }) => minute],
  second: [int8, ({ second }) => second],
  nanos: [int32, ({ micros }) => micros * 1000],
};
const ZONE: Parts = { offsetSeconds: [int32, () => 0], zoneId: [string, () => 'Z'] };
const SPECIAL: Parts = { specialValue: [string, () => null] };

const signed = (moment: Moment, size: number): number => (moment.negative ? 0 - size : size);

const DURATION: Parts = {
  years: [int32, () => 0],
  months: [int32, () => 0],
  days: [int32, () => 0],
  hours: [int32, (moment) => signed(moment, moment.hour)],
  minutes: [int32, (moment) => signed(moment, moment.minute)],
  seconds: [optional('int64'), (moment) => signed(moment, moment.second)],
  nanos: [int32, (moment) => signed(moment, moment.micros * 1000)],
};

export function structuredMapping(
  type: MomentType,
  digits: number | undefined,
  nullable: boolean,
): MomentMapping {
  const precision: Parts = { precision: [int32, () => digits ?? null] };
  const layouts: Record<MomentType, [string, Parts]> = {
    date: ['Date', { ...DATE, ...SPECIAL }],
    time: ['Duration', { ...DURATION, ...precision }],
    datetime: ['Timestamp', { ...DATE, ...TIME, ...SPECIAL, ...precision }],
    timestamp: ['ZonedTimestamp', { ...DATE, ...TIME, ...ZONE, ...SPECIAL, ...precision }],
  };
  const [name, parts] = layouts[type];
  const schema = structSchema(
    Object.fromEntries(Object.entries(parts).map(([field, [part]]) => [field, part])),
    { ...logical(`time.Structured${name}`), optional: nullable },
  );
  const readers = Object.values(parts).map(([, read]) => read);
  return {
    schema,
    write: (moment, writer) =>
      writer.struct(
        new PlainStruct(
          schema,
          readers.map((read) => read(moment)),
        ),
      ),
  };
}
