import { describe, expect, test } from 'vitest';
import { loadSettings } from '../../../../src/config/load.js';
import { Naming } from '../../../../src/source/mysql/records/naming.js';
import { namingOptions } from '../../../../src/source/mysql/records/naming-options.js';
import { openCapture, writeCaptureFile } from '../capture.js';

/** Never connected to. */
const SERVER = { port: 1 };
const REGEX = { 'topic.naming.strategy': 'io.debezium.schema.DefaultRegexTopicNamingStrategy' };
const ZERO = {
  converters: 'z',
  'z.type': 'io.debezium.connector.binlog.converters.ZeroDateFallbackConverter',
};

const properties = (text) =>
  Object.fromEntries(
    text
      .trim()
      .split(/\s+/)
      .map((pair) => pair.split('=')),
  );

test('a file that spells out Debezium’s defaults is accepted', async () => {
  const defaults = properties(`
    snapshot.mode=initial snapshot.locking.mode=minimal include.schema.changes=true tombstones.on.delete=true
    schema.history.internal.store.only.captured.tables.ddl=false schema.history.internal.skip.unparseable.ddl=false
    decimal.handling.mode=precise time.precision.mode=adaptive_time_microseconds binary.handling.mode=bytes
    bigint.unsigned.handling.mode=long database.ssl.mode=preferred database.connectionTimeZone=SERVER
    database.timezone=auto heartbeat.interval.ms=0 signal.enabled.channels=source skipped.operations=t
    provide.transaction.metadata=false include.query=false include.schema.comments=false
    skip.messages.without.change=false enable.time.adjuster=true table.ignore.builtin=true
    schema.name.adjustment.mode=none field.name.adjustment.mode=none topic.delimiter=. topic.transaction=transaction
    topic.naming.strategy=io.debezium.schema.DefaultTopicNamingStrategy topic.heartbeat.prefix=__debezium-heartbeat
    extended.headers.enabled=true gtid.source.filter.dml.events=true gtid.ignore.on.recovery=FALSE
    event.processing.failure.handling.mode=fail inconsistent.schema.handling.mode=fail errors.max.retries=-1
    retriable.restart.connector.wait.ms=10000 connect.timeout.ms=30000 connect.keep.alive=true
    connect.keep.alive.interval.ms=60000 binlog.net.read.timeout=0 binlog.net.write.timeout=0
    database.query.timeout.ms=600000 binlog.buffer.size=0 snapshot.max.threads=1 snapshot.max.threads.multiplier=1
    legacy.snapshot.max.threads=false snapshot.lock.timeout.ms=10000 snapshot.delay.ms=0 streaming.delay.ms=0
    snapshot.tables.order.by.row.count=disabled snapshot.mode.configuration.based.snapshot.data=false
    snapshot.mode.configuration.based.start.stream=false incremental.snapshot.chunk.size=1024
    incremental.snapshot.watermarking.strategy=insert_insert incremental.snapshot.allow.schema.changes=false
    read.only=false signal.poll.interval.ms=5000 signal.file=file-signals.txt signal.emit.failure.max.retries=0
    signal.emit.failure.backoff.ms=10000 signal.kafka.groupId=kafka-signal signal.kafka.poll.timeout.ms=0
    unavailable.value.placeholder=__debezium_unavailable_value resolve.create.table.like.schema=false
    guardrail.collections.max=0 guardrail.collections.limit.action=warn statistics.metrics.enabled=true
    internal.advanced.metrics.enable=false internal.log.position.check.enable=true snapshot.query.mode=select_all
    sourceinfo.struct.maker=io.debezium.connector.mysql.MySqlSourceInfoStructMaker source.struct.version=v2
    transaction.metadata.factory=io.debezium.pipeline.txmetadata.DefaultTransactionMetadataFactory
    database.protocol=jdbc:mysql database.jdbc.driver=com.mysql.cj.jdbc.Driver database.server.id.offset=10000
    ddl.parser.type=default snapshot.fetch.size=0 query.fetch.size=0 min.row.count.to.stream.results=1000
    use.nongraceful.disconnect=false topic.cache.size=10000 connection.validation.timeout.ms=60000
    openlineage.integration.enabled=false custom.metric.tags=a custom.sanitize.pattern=a
  `);
  await expect(openCapture(SERVER, defaults)).resolves.toBeDefined();
});

test.each([
  [{ 'gtid.ignore.on.recovery': true }, /is not supported\. A position that has GTIDs/],
  [{ 'include.query': true, 'column.mask.with.1.chars': 'a.b.c' }, /include\.query would publish/],
  [{ 'include.query': true, 'column.mask.hash.MD5.with.salt.s': 'a.b.c' }, /include\.query would/],
  [{ 'include.query': true, 'column.truncate.to.1.chars': 'a.b.c' }, /include\.query would/],
  [
    { 'column.mask.with.ten.chars': 'a.b.c' },
    /column\.mask\.with\.ten\.chars must be a whole number/,
  ],
  [{ 'column.mask.hash.v2.CRC32.with.salt.s': 'a.b.c' }, /names the algorithm CRC32; use MD5/],
  [{ 'message.key.columns': 'shop.orders.id' }, /message\.key\.columns must be `table:column/],
  [
    { converters: 'mine', 'mine.type': 'com.example.Mine', 'mine.x': 1 },
    /a problem:\n.*mine\.type must be/,
  ],
  [{ converters: 'mine' }, /mine\.type is required/],
  [{ ...ZERO, 'z.fallback.date': '2023-02-30' }, /z\.fallback\.date must be NULL, or like/],
  [{ ...ZERO, 'z.selecter': 'a' }, /Did you mean debezium\.source\.z\.selector/],
  [REGEX, /topic\.regex and a topic\.naming\.strategy .* need each other/],
  [{ 'topic.regex': '.*', 'topic.replacement': 'a' }, /need each other/],
  [{ ...REGEX, 'topic.regex': '(.*)' }, /topic\.regex and topic\.replacement need each other/],
  [{ ...REGEX, 'topic.regex': '(.*)', 'topic.replacement': '$2' }, /\$2 names no group/],
])('%j is refused', async (source, problem) => {
  await expect(openCapture(SERVER, source)).rejects.toThrow(problem);
});

describe('a Regex strategy', () => {
  const table = { database: 'shop_7', name: 'orders' };
  const naming = (source) => {
    const file = writeCaptureFile(SERVER, {
      ...REGEX,
      'topic.regex': 't\\.(?<db>\\D+)_(\\d)\\..*',
      ...source,
    });
    return new Naming(loadSettings({ cwd: '.', env: {}, file }).read(namingOptions));
  };

  test.each([
    ['$1.$21', 'shop.71'],
    ['all.$${db}', 'all.shop'],
    ['$0 \\x', 't.shop_7.orders_x'],
  ])('reads the replacement %s as Java does', (replacement, topic) => {
    expect(naming({ 'topic.replacement': replacement }).topicOf(table)).toBe(topic);
  });

  test('leaves keys alone on request', () => {
    const source = { 'topic.replacement': 'all', 'topic.key.field.name': 'shard' };
    expect(naming(source).keyTagOf(table)).toEqual({ name: 'shard', value: 't.shop_7.orders' });
    expect(
      naming({ ...source, 'topic.key.enforce.uniqueness': false }).keyTagOf(table),
    ).toBeUndefined();
  });
});
