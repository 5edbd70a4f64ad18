import { milliseconds, oneOf } from '../../../config/option-types.js';
import { defineOptions, type ValuesOf } from '../../../config/option.js';

const NO_SKIPPING =
  'Skipping would lose changes without a trace; remove the key, or set it to fail.';
const JAVA_CLASS = 'It loads a Java class.';

const failOnly = {
  expected: 'fail',
  parse(written: string): 'fail' {
    if (written.trim().toLowerCase() === 'fail') return 'fail';
    throw new Error(NO_SKIPPING);
  },
};

export const streamOptions = defineOptions({
  title: 'Streaming',
  prefix: 'debezium.source.',
  options: {
    delayMs: {
      key: 'streaming.delay.ms',
      type: milliseconds,
      default: '0',
      doc: 'How long to wait between the end of a snapshot and streaming.',
    },
    onUnknownTable: {
      key: 'inconsistent.schema.handling.mode',
      type: oneOf('fail', 'warn', 'skip'),
      default: 'fail',
      doc: 'Whether rows whose definition cannot be established stop capture, or are dropped and counted.',
    },
    onBadEvent: {
      key: 'event.processing.failure.handling.mode',
      aliases: ['event.deserialization.failure.handling.mode'],
      type: failOnly,
      default: 'fail',
      doc: 'An event that cannot be read always stops capture.',
    },
    onBadValue: {
      key: 'event.converting.failure.handling.mode',
      type: failOnly,
      default: 'fail',
      doc: 'A value that cannot be converted always stops capture.',
    },
    sourceStruct: {
      key: 'sourceinfo.struct.maker',
      type: oneOf(
        'io.debezium.connector.mysql.MySqlSourceInfoStructMaker',
        'io.debezium.connector.mariadb.MariaDbSourceInfoStructMaker',
      ),
      doc: "Only Debezium's own, as Java classes cannot be loaded.",
    },
  },
  ignored: [
    'binlog.buffer.size',
    'ddl.parser.type',
    'schema.history.internal.skip.unparseable.ddl',
    'schema.history.internal.memory.optimization',
    'resolve.create.table.like.schema',
    'custom.metric.tags',
    'custom.sanitize.pattern',
    'statistics.metrics.enabled',
    'internal.advanced.metrics.enable',
    'openlineage.integration.<key>',
  ],
  refused: {
    'gtid.source.includes':
      'Every transaction in the binlog is delivered; filter by table instead.',
    'gtid.source.excludes':
      'Every transaction in the binlog is delivered; filter by table instead.',
    'gtid.source.filter.dml.events': 'It belongs to gtid.source.includes and .excludes.',
    'gtid.ignore.on.recovery': 'A position that has GTIDs is always resumed by them.',
    'internal.log.position.check.enable': 'The saved position is always checked.',
    'internal.schema.history.internal.ddl.filter':
      'Statements that shape no table are always passed over.',
    'post.processors':
      'A value read later is not the value of the change; use binlog_row_image=FULL.',
    'transaction.metadata.factory': JAVA_CLASS,
  },
  acceptedAt: {
    'gtid.source.filter.dml.events': 'true',
    'gtid.ignore.on.recovery': 'false',
    'internal.log.position.check.enable': 'true',
    'transaction.metadata.factory':
      'io.debezium.pipeline.txmetadata.DefaultTransactionMetadataFactory',
  },
});

export type StreamOptions = ValuesOf<typeof streamOptions>;
