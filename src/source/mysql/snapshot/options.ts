import { integer, listOf, milliseconds, named, oneOf, text } from '../../../config/option-types.js';
import { defineOptions, type ValuesOf } from '../../../config/option.js';
import { patterns } from '../filter.js';

const JAVA_CLASS = 'It loads a Java class.';

export const snapshotOptions = defineOptions({
  title: 'Snapshots',
  prefix: 'debezium.source.',
  options: {
    mode: {
      key: 'snapshot.mode',
      type: named({
        initial: 'initial',
        initial_only: 'initial_only',
        no_data: 'no_data',
        when_needed: 'when_needed',
        always: 'always',
        recovery: 'recovery',
        schema_only: 'no_data',
        schema_only_recovery: 'recovery',
      }),
      default: 'initial',
      doc: 'When existing rows are read; see [snapshots](snapshots.md).',
    },
    locking: {
      key: 'snapshot.locking.mode',
      type: oneOf('minimal', 'extended', 'none'),
      default: 'minimal',
      doc: 'Holds up writes only while the position is noted, until all rows are read, or never.',
    },
    lockTimeoutMs: {
      key: 'snapshot.lock.timeout.ms',
      type: milliseconds,
      default: '10000',
      doc: 'How long to wait for that lock, during which writes wait too.',
    },
    delayMs: {
      key: 'snapshot.delay.ms',
      type: milliseconds,
      default: '0',
      doc: 'How long to wait before a snapshot.',
    },
    onlyTables: {
      key: 'snapshot.include.collection.list',
      type: patterns,
      doc: 'Reads the rows of only these captured tables; the others are just streamed.',
    },
    overriddenTables: {
      key: 'snapshot.select.statement.overrides',
      type: listOf(text),
      doc: 'Each `database.table` whose rows come from a SELECT of your own.',
    },
    overrides: {
      key: 'snapshot.select.statement.overrides.<table>',
      type: text,
      doc: 'That SELECT, which must return every captured column under its own name and type.',
    },
    orderByRows: {
      key: 'snapshot.tables.order.by.row.count',
      type: oneOf('disabled', 'ascending', 'descending'),
      default: 'disabled',
      doc: 'Reads tables by their estimated size, instead of in the order of the include list.',
    },
    threads: {
      key: 'snapshot.max.threads',
      type: integer(1, 64),
      default: '1',
      doc: 'How many ranges of a table an incremental snapshot reads at once.',
    },
    mostTables: {
      key: 'guardrail.collections.max',
      type: integer(),
      default: '0',
      doc: 'More captured tables than this at start-up are a finding; 0 is no limit.',
    },
    onTooManyTables: {
      key: 'guardrail.collections.limit.action',
      type: oneOf('warn', 'fail'),
      default: 'warn',
      doc: 'Whether that finding is a warning or an error.',
    },
  },
  ignored: [
    'snapshot.fetch.size',
    'query.fetch.size',
    'min.row.count.to.stream.results',
    'snapshot.max.threads.multiplier',
    'legacy.snapshot.max.threads',
  ],
  refused: {
    'snapshot.mode.configuration.based.<flag>':
      'Set snapshot.mode to the mode that the flags amount to.',
    'snapshot.query.mode': 'Use snapshot.select.statement.overrides.',
    'snapshot.mode.custom.name': JAVA_CLASS,
    'snapshot.locking.mode.custom.name': JAVA_CLASS,
    'snapshot.query.mode.custom.name': JAVA_CLASS,
  },
  acceptedAt: {
    'snapshot.mode.configuration.based.<flag>': 'false',
    'snapshot.query.mode': 'select_all',
  },
  check({ overriddenTables = [], overrides }) {
    const key = 'debezium.source.snapshot.select.statement.overrides';
    const given = overrides.map(({ parts }) => parts[0]!);
    return [
      ...overriddenTables
        .filter((table) => !given.includes(table))
        .map((table) => `${key} lists ${table}, but ${key}.${table} is not set.`),
      ...given
        .filter((table) => !overriddenTables.includes(table))
        .map((table) => `${key}.${table} is set, but ${key} does not list ${table}.`),
    ];
  },
});

export type SnapshotOptions = ValuesOf<typeof snapshotOptions>;
