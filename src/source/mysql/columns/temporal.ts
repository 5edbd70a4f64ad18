import { ByteWriter } from '../../../bytes/byte-writer.js';
import type { ValueWriter } from '../../../record/schema.js';
import { catchValue } from '../../../record/values.js';
import type { ColumnDefinition } from '../schema/definitions.js';
import type { ColumnCodec } from './codec.js';
import { momentDefault } from './moment-default.js';
import { momentMapping } from './moment-mappings.js';
import { momentReader, realDateTest, type MomentType } from './moment-readers.js';
import { isRealDate, printDate, printTime, zeroMoment, type Moment } from './moment.js';
import type { ValueOptions } from './options.js';
import { structuredMapping } from './structured-moments.js';

const EPOCH: Moment = { ...zeroMoment(), year: 1970, month: 1, day: 1 };

/** `fallback` replaces a zero or impossible date; null stands for NULL. */
export function temporalCodec(
  column: ColumnDefinition,
  { timeMode, adjustYears }: ValueOptions,
  fallback: Moment | null = column.nullable ? null : EPOCH,
): ColumnCodec {
  const type = column.type as MomentType;
  const digits = column.length ?? 0;
  const mappingFor = (fractionDigits: number) =>
    timeMode === 'structured'
      ? structuredMapping(type, column.length, column.nullable)
      : momentMapping(type, type === 'timestamp' ? fractionDigits : digits, timeMode);
  const { schema, write: writeReal } = mappingFor(digits);
  // Debezium spells a stand-in without a fraction.
  const { write: writeStandIn } = mappingFor(0);
  const needsRealDate = type !== 'time' && timeMode !== 'structured';

  const write = (moment: Moment, writer: ValueWriter): void => {
    if (!needsRealDate) return writeReal(moment, writer);
    if (!isRealDate(moment)) return fallback ? writeStandIn(fallback, writer) : writer.null();
    if (adjustYears && moment.year < 100) moment.year += moment.year < 70 ? 2000 : 1900;
    writeReal(moment, writer);
  };

  const codec: ColumnCodec = {
    schema,
    decoder(wire) {
      const read = momentReader(type, wire);
      return (buffer, start, end, writer) => write(read(buffer, start, end), writer);
    },
    defaultValue(declared) {
      if (timeMode === 'structured') return undefined;
      if (declared.kind === 'now') {
        const hasNone = type === 'timestamp' && column.nullable;
        return hasNone ? undefined : catchValue((writer) => writeStandIn(EPOCH, writer));
      }
      const moment = momentDefault(column, declared);
      return moment && catchValue((writer) => write(moment, writer));
    },
  };
  if (!needsRealDate) return codec;
  return {
    ...codec,
    unrepresentable(wire) {
      const read = momentReader(type, wire);
      const isReal = realDateTest(type, wire);
      return (buffer, start, end) =>
        isReal(buffer, start, end) ? undefined : momentText(column, read(buffer, start, end));
    },
  };
}

/** As the server prints it. */
function momentText({ type, length = 0 }: ColumnDefinition, moment: Moment): string {
  const out = new ByteWriter(32);
  if (type !== 'time') printDate(out, moment);
  if (type !== 'time' && type !== 'date') out.text(' ');
  if (type !== 'date') printTime(out, moment, length);
  return out.copy().toString();
}
