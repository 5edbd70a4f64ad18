import { expect, test } from 'vitest';
import { publicValue } from '../../src/config/public-value.js';
import { outlineOf } from '../../src/source/mysql/schema/outline.js';

test.each([
  ['debezium.source.database.hostname', 'db1,db2:3307', 'db1,db2:3307'],
  ['debezium.source.offset.storage.file.filename', '/data/offsets.dat', '/data/offsets.dat'],
  ['debezium.sink.x.url', 'https://a:8081,https://b:8081', 'https://a:8081,https://b:8081'],
  ['debezium.sink.x.url', 'https://sqs.example/1234/queue', 'https://sqs.example/…'],
  ['debezium.sink.x.url', 'https://example?sig=abc', 'https://example/…'],
  ['debezium.sink.x.url', 'jdbc:mysql://db;pwd=abc', 'jdbc:mysql://db/…'],
  ['debezium.sink.x.url', 'https://user:a/b,c@example', null],
  ['debezium.sink.x.address', 'user:abc@example:6379', null],
  ['debezium.sink.x.api-key', 'abc', null],
  ['tailrace.row.filter.shop.people', 'id <> 4711', null],
  ['debezium.source.snapshot.select.statement.overrides.shop.t', 'SELECT 4711', null],
  ['debezium.source.database.initial.statements', 'SET @a = 1', null],
  ['debezium.source.heartbeat.action.query', 'DO 1', null],
  ['debezium.source.include.query', 'false', 'false'],
  ['debezium.transforms.f.condition', 'value.after.id == 4711', null],
  ['debezium.transforms.h.value.literal', 'Bearer abc', null],
])('%s=%s is shown as %s', (key, text, shown) => {
  expect(publicValue(key, text)).toBe(shown);
});

test.each([
  [
    "ALTER TABLE t ADD n DECIMAL(8, 2) DEFAULT 4711, ADD e ENUM('a') COMMENT \"it's\"",
    'ALTER TABLE t ADD n DECIMAL(8, 2) DEFAULT …, ADD e ENUM(…) COMMENT …',
  ],
  [
    "CREATE TABLE `it's` (id INT) ENGINE=FEDERATED CONNECTION='mysql://u:p\\'w@h/d/t'",
    "CREATE TABLE `it's` (id INT) ENGINE=FEDERATED CONNECTION=…",
  ],
  [
    'CREATE TABLE t (id INT) PASSWORD=abc `OPTION`=`abc`',
    'CREATE TABLE t (id INT) PASSWORD=… `OPTION`=…',
  ],
  ['/* user 4711 */ DROP TABLE t -- for ada\n', 'DROP TABLE t'],
  [
    "ALTER TABLE t ADD CHECK (id IN (4711, 0x41, x'41'))",
    'ALTER TABLE t ADD CHECK (id IN (…, …, …))',
  ],
  ["ALTER TABLE t COMMENT 'never closed", 'ALTER TABLE t COMMENT …'],
])('the outline of %s has no literal or comment', (sql, outline) => {
  expect(outlineOf({ sql, sqlMode: 0n }, { flavour: 'mysql', version: 80_400 })).toBe(outline);
});
