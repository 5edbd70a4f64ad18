// Debezium's built-in `converters`, each of which maps some columns in its own way.
import { boolean, listOf, matching, named } from '../../../config/option-types.js';
import { defineOptions, type ValuesOf } from '../../../config/option.js';
import type { Settings } from '../../../config/settings.js';
import { FatalError } from '../../../errors.js';
import { required } from '../../../record/schema.js';
import { matchesAny, patterns } from '../filter.js';
import type { ColumnDefinition } from '../schema/definitions.js';
import type { ColumnCodec, ColumnConverter } from './codec.js';
import { standardCodec } from './index.js';
import { booleanCodec, floatCodec, integerCodec } from './numbers.js';
import { zeroDateConverter, zeroDateOptions } from './zero-date-converter.js';

const PREFIX = 'debezium.source.';
const CLASSES = [
  'TinyIntOneToBooleanConverter',
  'ZeroDateFallbackConverter',
  'JdbcSinkDataTypesConverter',
] as const;

/** They were in the second package before Debezium 2.7. */
const classNames = named(
  Object.fromEntries(
    ['binlog', 'mysql'].flatMap((connector) =>
      CLASSES.map((name) => [`io.debezium.connector.${connector}.converters.${name}`, name]),
    ),
  ),
);

const listOptions = defineOptions({
  title: 'Column converters',
  prefix: PREFIX,
  options: {
    names: {
      key: 'converters',
      type: listOf(matching(/^[\w-]+$/, 'a name')),
      doc: 'Names of your choice, one for each converter; the first that takes a column maps it.',
    },
  },
});

const typeOptions = defineOptions({
  title: 'Each column converter',
  prefix: `${PREFIX}<name>.`,
  options: {
    type: {
      key: 'type',
      type: {
        ...classNames,
        expected: `${CLASSES.join(' or ')}, after io.debezium.connector.binlog.converters.`,
      },
      required: true,
      doc: 'One of those built in; Java classes of your own cannot be loaded.',
    },
  },
});

const booleanOptions = defineOptions({
  title: 'TinyIntOneToBooleanConverter',
  prefix: typeOptions.prefix,
  options: {
    selector: {
      key: 'selector',
      type: patterns,
      default: '.*',
      doc: 'Sends the TINYINT columns among these as booleans.',
    },
    needsLengthOne: {
      key: 'length.checker',
      type: boolean,
      default: 'true',
      doc: 'Takes only those that are TINYINT(1).',
    },
  },
});

const jdbcSinkOptions = defineOptions({
  title: 'JdbcSinkDataTypesConverter',
  prefix: typeOptions.prefix,
  options: {
    booleans: { key: 'selector.boolean', type: patterns, doc: 'BOOLEAN columns to send as int16.' },
    reals: { key: 'selector.real', type: patterns, doc: 'REAL columns to send as one float type.' },
    strings: {
      key: 'selector.string',
      type: patterns,
      doc: 'Text columns whose schemas name their character set.',
    },
    realIsDouble: {
      key: 'treat.real.as.double',
      type: boolean,
      default: 'true',
      doc: 'Whether that type is float64, or float32, which may round.',
    },
  },
});

export const converterOptionGroups = [
  listOptions,
  typeOptions,
  booleanOptions,
  zeroDateOptions,
  jdbcSinkOptions,
];

/** Reads the options now; call the result once they are known to be valid. */
export function configureColumnConverters(settings: Settings): () => ColumnConverter[] {
  const factories = (settings.read(listOptions).names ?? []).flatMap((name) => {
    const prefix = `${PREFIX}${name}.`;
    switch (settings.read(typeOptions, prefix).type) {
      case 'TinyIntOneToBooleanConverter':
        return booleanConverter.bind(null, settings.read(booleanOptions, prefix));
      case 'ZeroDateFallbackConverter':
        return zeroDateConverter.bind(null, settings.read(zeroDateOptions, prefix));
      case 'JdbcSinkDataTypesConverter':
        return jdbcSinkConverter.bind(null, settings.read(jdbcSinkOptions, prefix));
      default:
        settings.ignore(prefix);
        return [];
    }
  });
  return () => factories.map((create) => create());
}

function booleanConverter(options: ValuesOf<typeof booleanOptions>): ColumnConverter {
  return {
    codecFor(column, id) {
      const fits = column.type === 'tinyint' && (!options.needsLengthOne || column.length === 1);
      return fits && matchesAny(options.selector, id) ? booleanCodec(column) : undefined;
    },
  };
}

function jdbcSinkConverter(options: ValuesOf<typeof jdbcSinkOptions>): ColumnConverter {
  const { booleans = [], reals = [], strings = [], realIsDouble } = options;
  return {
    demands: [...booleans, ...reals, ...strings],
    codecFor(column, id, values): ColumnCodec | undefined {
      if (matchesAny(booleans, id)) {
        assertType(column, id, /^tinyint$/, 'selector.boolean');
        return integerCodec(column, values);
      }
      if (matchesAny(reals, id)) {
        assertType(column, id, /^float$|^double$/, 'selector.real');
        return floatCodec(column, values, realIsDouble ? 'float64' : 'float32');
      }
      if (!matchesAny(strings, id)) return undefined;
      assertType(column, id, /char$|text$|^enum$|^set$/, 'selector.string');
      const charset = column.spelling?.charset ?? column.charset!;
      const parameters = { '__debezium.source.column.character_set': charset };
      return { ...standardCodec(column, values), schema: required('string', { parameters }) };
    },
  };
}

function assertType({ type }: ColumnDefinition, id: string, types: RegExp, key: string): void {
  if (types.test(type)) return;
  throw new FatalError(
    `${id} is ${type.toUpperCase()}, to which the ${key} of JdbcSinkDataTypesConverter cannot apply.`,
    'Narrow the pattern.',
  );
}
