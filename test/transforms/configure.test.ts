import { describe, expect, test } from 'vitest';
import { change, configured, propertiesOf, valueOf } from './fixture.js';

const UNWRAP = propertiesOf('ExtractNewRecordState');

test('there is no transform unless one is named', async () => {
  expect((await configured('')).transform).toBeUndefined();
});

test('variables configure a chain, with names in any letter case', async () => {
  const { transform, warnings } = await configured('', {
    DEBEZIUM_TRANSFORMS: 'flatRow',
    DEBEZIUM_TRANSFORMS_FLATROW_TYPE: 'io.debezium.transforms.ExtractNewRecordState',
    DEBEZIUM_TRANSFORMS_FLATROW_ADD_FIELDS: 'op',
  });
  expect(valueOf(transform.apply(change('create')))).toMatchObject({ name: 'Ann', __op: 'c' });
  expect(warnings).toEqual([]);
});

test('the short name Filter means the one that its keys fit', async () => {
  const { transform } = await configured(
    `${propertiesOf(['Filter', { predicate: 'p' }], ['Filter', { condition: "value.op != 'u'" }])}
    debezium.predicates=p
    debezium.predicates.p.type=RecordIsTombstone`,
  );
  const kept = ['create', 'update', 'tombstone'].filter(
    (kind) => transform.apply(change(kind)) !== null,
  );
  expect(kept).toEqual(['create']);
});

describe('keys of a name that is not listed', () => {
  test('are accepted with a warning', async () => {
    const { warnings } = await configured(
      `${UNWRAP}debezium.transforms.old.type=com.acme.Gone\ndebezium.transforms.old.regex=(
      debezium.predicates.unused.type=RecordIsTombstone`,
    );
    expect(warnings).toEqual([expect.stringContaining('debezium.transforms.old.* has no effect')]);
  });

  test.each(['type=MaskField$Value', 'exclude=ssn', 'fields=ssn', 'condition=true'])(
    'stop start-up if they would hide data: %s',
    async (line) => {
      await expect(configured(`${UNWRAP}debezium.transforms.hide.${line}`)).rejects.toThrow(
        /does not name hide, so that data would be sent/,
      );
    },
  );
});

test.each([
  [['ReplaceField$Value', { exlude: 'ssn' }], /Did you mean debezium.transforms.s0.exclude/],
  [['ReplaceField$Value', { exclude: 'ssn #' }], /a line of its own/],
  [['ReplaceField$Value', { exclude: '"ssn"' }], /without quotes/],
  [['ReplaceField$Value', { exclude: 'pin, "ssn"' }], /without quotes/],
  [['ReplaceField$Value', { exclude: 'ssn;pin' }], /only a comma separates names/],
  [['MaskField$Value', { fields: 'ssn # private' }], /comment must have a line/],
  [['ReplaceField', { exclude: 'ssn' }], /must be followed by \$Key or \$Value/],
  [
    ['io.debezium.transforms.ExtractNewRowState', { a: 1 }],
    /a problem:\n.*nearest is ExtractNewRecordState/,
  ],
  [['./absent.js', { a: 1 }], /a problem:\n.*cannot load .\/absent.js/],
  ['org.apache.kafka.connect.transforms.Filter', /would drop every record/],
  [['Flatten$Key', { predicate: 'p' }], /which debezium.predicates does not name/],
  [['Flatten$Key', { negate: true }], /negate needs a predicate/],
  [['Filter', { language: 'jsr223.groovy', condition: 'true' }], /Set jsr223.graal.js/],
  [['Filter', { condition: 'value.op ==' }], /must be a JavaScript expression/],
  [
    ['RegexRouter', { regex: '(a)', replacement: '$2' }],
    /s0.\*: in replacement.*\$2.*names no group/,
  ],
  [['TimezoneConverter', { 'converted.timezone': 'Mars/Base' }], /must be a zone/],
  [['TimestampConverter$Value', { 'target.type': 'string' }], /format is required/],
  [['TimestampConverter$Value', { 'target.type': 'string', format: 'YYYY' }], /letter Y/],
  [['Cast$Value', { spec: 'id:int' }], /spec must be/],
  [['HeaderToValue', { fields: 'a,b', headers: 'c', operation: 'copy' }], /equally many/],
  [['InsertField$Value', { 'static.field': 'a' }], /must be set together/],
])('%j is refused at start-up', async (step, message) => {
  await expect(configured(propertiesOf(step))).rejects.toThrow(message);
});
