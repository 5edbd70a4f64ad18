// ZeroDateFallbackConverter: the user's own stand-ins for zero dates.
import { listOf, oneOf } from '../../../config/option-types.js';
import { defineOptions, type OptionType, type ValuesOf } from '../../../config/option.js';
import { catchValue } from '../../../record/values.js';
import { matchesAny, patterns } from '../filter.js';
import type { ColumnConverter } from './codec.js';
import { isRealDate, parseDateLiteral, type Moment } from './moment.js';
import { temporalCodec } from './temporal.js';

const FALLBACK =
  /^(\d{4}-\d\d-\d\d)(?:[ T]((?:[01]\d|2[0-3]):[0-5]\d(?::[0-5]\d)?)(Z|[+-]\d\d:\d\d)?)?$/;

/** In UTC. */
function fallbackLike(example: string): OptionType<Moment | null> {
  return {
    expected: `NULL, or like ${example}`,
    parse(written) {
      if (written.trim().toUpperCase() === 'NULL') return null;
      const [, date, time = '00:00', zone = 'Z'] = FALLBACK.exec(written.trim()) ?? [];
      if (!date || !isRealDate(parseDateLiteral(date)!)) return undefined;
      return parseDateLiteral(new Date(`${date}T${time}${zone}`).toISOString());
    },
  };
}

export const zeroDateOptions = defineOptions({
  title: 'ZeroDateFallbackConverter',
  prefix: 'debezium.source.<name>.',
  options: {
    selector: {
      key: 'selector',
      type: patterns,
      default: '.*',
      doc: 'The columns whose zero and impossible dates are replaced.',
    },
    types: {
      key: 'target.types',
      type: listOf(oneOf('date', 'datetime', 'timestamp')),
      default: 'date,datetime,timestamp',
      doc: 'Takes only columns of these types.',
    },
    date: {
      key: 'fallback.date',
      type: fallbackLike('1970-01-01'),
      default: 'NULL',
      doc: 'Sent for such a DATE; NULL also makes the field optional.',
    },
    datetime: {
      key: 'fallback.datetime',
      type: fallbackLike('1970-01-01 00:00:00'),
      default: 'NULL',
      doc: 'The same for a DATETIME.',
    },
    timestamp: {
      key: 'fallback.timestamp',
      type: fallbackLike('1970-01-01T00:00:00Z'),
      default: 'NULL',
      doc: 'The same for a TIMESTAMP.',
    },
    byColumn: {
      key: 'column.<column>.fallback',
      type: fallbackLike('one of those'),
      doc: 'The same for one `database.table.column`.',
    },
  },
});

export function zeroDateConverter(options: ValuesOf<typeof zeroDateOptions>): ColumnConverter {
  return {
    codecFor(column, id, values) {
      const type = options.types.find((each) => each === column.type);
      if (!type || !matchesAny(options.selector, id)) return undefined;
      const own = options.byColumn.find(
        ({ parts }) => parts[0]!.toLowerCase() === id.toLowerCase(),
      );
      const fallback = own ? own.value : options[type];
      // As in Debezium, these columns have the default logical types in every mode.
      const adaptive = { ...values, timeMode: 'adaptive_time_microseconds' } as const;
      const standard = temporalCodec(column, adaptive);
      const codec = temporalCodec(column, adaptive, fallback);
      const zeroCell = Buffer.alloc(0);
      return {
        ...codec,
        schema: { ...codec.schema, optional: fallback === null },
        // Any default becomes the fallback there too.
        defaultValue: (declared) =>
          (standard.defaultValue!(declared) ?? null) === null
            ? undefined
            : catchValue((writer) => codec.decoder('snapshot')(zeroCell, 0, 0, writer)),
      };
    },
  };
}
