import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { allOptionGroups } from '../../src/cli/wiring/option-groups.js';
import { configureDestinations } from '../../src/cli/wiring/sinks.js';
import { publicValue } from '../../src/config/public-value.js';
import { outlineOf } from '../../src/source/mysql/schema/outline.js';
import { tempDir } from '../../tools/support/cleanup.js';
import { settingsOf } from '../config/fixture.js';

const declared = (await allOptionGroups()).flatMap(({ prefix, options }) =>
  Object.values(options).map((option) => ({ key: prefix + option.key, option })),
);

test.each([
  ['database.hostname', 'db1,db2:3307', 'db1,db2:3307'],
  ['offset.storage.file.filename', '/data/offsets.dat', '/data/offsets.dat'],
  ['source.snapshot.mode', 'initial', 'initial'],
  ['source.include.query', 'false', 'false'],
  ['source.table.include.list', 'shop.a', 'shop.a'],
  ['sink.type', 'kafka', 'kafka'],
  ['schema.registry.url', 'https://a:8081,https://b:8081', 'https://a:8081,https://b:8081'],
  ['sqs.queue.url', 'https://sqs.example/1234/queue', 'https://sqs.example/…'],
  ['schema.registry.url', 'https://example?sig=abc', 'https://example/…'],
  ['schema.registry.url', 'https://example;pwd=abc', 'https://example/…'],
  ['schema.registry.url', 'https://user:a/b,c@example', null],
  ['redis.address', 'user:abc@example:6379', null],
  ['database.password', 'true', null],
  ['row.filter.<database.table>', 'id <> 4711', null],
  ['schedule.<name>.where', 'id <> 4711', null],
  ['statement.overrides.<table>', 'SELECT 4711', null],
  ['database.initial.statements', 'SET a = 1', null],
  ['heartbeat.action.query', 'DO 1', null],
  ['<name>.condition', 'value.after.id == 4711', null],
  ['<name>.topic.expression', 'value.after.id', null],
  ['<name>.value.literal', 'Bearer abc', null],
  ['<name>.replacement', 'abc', null],
  ['oauth2.params.<name>', 'abc', null],
  ['client.properties.<name>', 'abc', null],
  ['producer.filterValue', 'abc', null],
])('%s=%s is shown as %s', (ending, text, shown) => {
  const { option } = declared.find(({ key }) => key.endsWith(`.${ending}`));
  expect(publicValue(option, text)).toBe(shown);
});

test("no value for a user's sink or transform is listed, whatever its key", async () => {
  const module = path.join(tempDir('sink'), 'sink.mjs');
  fs.writeFileSync(
    module,
    `const type = { expected: 'text', parse: String };
     const options = { a: { key: 'name', type }, b: { key: 'host', type, default: 'private' } };
     export default { options: { prefix: 'debezium.sink.own.', options }, create() {} };`,
  );
  const settings = settingsOf(
    `debezium.sink.type=${module}\ndebezium.sink.own.name=private\ndebezium.transforms.own.name=private`,
  );
  await configureDestinations(settings);
  settings.readRest('debezium.transforms.own.');
  settings.assertValid();
  expect(settings.effective().filter(({ key }) => key.includes('.own.'))).toEqual([
    { key: 'debezium.sink.own.host', value: null, isDefault: true },
    { key: 'debezium.sink.own.name', value: null, isDefault: false },
    { key: 'debezium.transforms.own.name', value: null, isDefault: false },
  ]);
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
