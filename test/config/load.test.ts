import { describe, expect, test } from 'vitest';
import { defineOptions, types } from '../../src/index.js';
import { FILE, group, messageThrownBy, problemsOf, S, settingsOf, valuesOf } from './fixture.js';

const lines = (...keys) => keys.map((key) => S + key).join('\n');

describe('problems', () => {
  test('come together, each with its place', () => {
    const file = lines('database.port=10s', 'colum.exclude.list=a', 'signal.topic=s');
    expect(problemsOf(file, { DEBEZIUM_SOURCE_DATABASE_SSL: 'flase' }).split('\n')).toEqual([
      'The configuration has 4 problems:',
      `  - ${FILE}:2: ${S}colum.exclude.list is not a known key. Did you mean ${S}column.exclude.list?`,
      `  - ${FILE}:3: ${S}signal.topic is not supported. Signals come later.`,
      `  - ${FILE}:1: ${S}database.port must be a whole number from 1 to 65535, not "10s".`,
      '  - environment: DEBEZIUM_SOURCE_DATABASE_SSL must be true or false, not "flase".',
    ]);
  });

  test('a required key is asked for, with a word on the missing file', () => {
    const settings = settingsOf();
    const type = { key: 'type', type: types.text, required: true, doc: 'The sink.' };
    settings.read(defineOptions({ title: '', prefix: 'debezium.sink.', options: { type } }));
    settings.report('Something else.');
    expect(messageThrownBy(() => settings.assertValid())).toMatch(
      /debezium.sink.type is required. The sink.\n {2}- Something else.\nNo file was read/,
    );
  });

  test('check runs only on values that all parsed', () => {
    expect(problemsOf(lines('database.hostname=odd'))).toContain('must be odd');
    expect(problemsOf(lines('database.hostname=odd', 'database.ssl=1'))).not.toContain('be odd');
  });

  test.each([
    ['database.hostname=h', `${S}database.hostname`],
    ['debezum.source.database.port=1', `${S}database.port`],
    [`${S}hostname=h`, `${S}database.hostname`],
    [`${S}Database.Port=1`, `${S}database.port`],
    [`${S}column.mask.with.12.char=a`, `${S}column.mask.with.<length>.chars`],
  ])('%s suggests %s', (line, key) => {
    expect(problemsOf(line)).toContain(`Did you mean ${key}?`);
  });

  test('a key that is like no other gets no suggestion', () => {
    expect(problemsOf(lines('incremental.snapshot.watermarking.strategy=x'))).not.toContain('mean');
  });

  test('a misspelt variable is one, and gets its suggestion as a variable', () => {
    expect(problemsOf({}, { DEBEZIUM_SORCE_DATABASE_PORT: '1' })).toContain(
      'Did you mean DEBEZIUM_SOURCE_DATABASE_PORT?',
    );
  });

  test.each([
    lines('database.pasword=hunter2'),
    lines('database.pin=hunter2'),
    lines('database.passwordhunter2'),
    lines('database.password=\nhunter2'),
    lines('database.password=\nhunter2=x'),
    `pw=hunter2\n${S}database.port=\${pw}`,
    lines('database.port=mysql://user:hunter2@host'),
    lines('column.mask.hash.SHA-256.with.salt.hunter2=('),
    lines('column.mask.hash.SHA-256.with.slat.hunter2=a'),
    lines('column.mask.hash.SHA-256.salt.hunter2=a'),
    lines('colum.mask.hash.v2.SHA-256.with.hunter2=a'),
  ])('hold no secret: %j', (file) => {
    expect(problemsOf(file)).not.toContain('hunter2');
  });
});

describe('accepted without a reader', () => {
  test('ignored keys, Quarkus keys and the variables of Kubernetes and other programs', () => {
    const file = `${lines('max.queue.size=1', 'jvm.a.b=1', 'signal.x=')}\nquarkus.http.port=0`;
    const env = {
      PATH: '/bin',
      'discovery.type': 'x',
      DEBEZIUM_VERSION: '3',
      DEBEZIUM_PORT: 'tcp://10.0.0.1:80',
      DEBEZIUM_SOURCE_DATABASE_PORT: 'tcp://10.0.0.1:3306',
      DEBEZIUM_PORT_8080_TCP_ADDR: '10.0.0.1',
      TAILRACE_SERVICE_HOST: '10.0.0.1',
      TAILRACE_SHOP_SERVICE_PORT_HTTP: '80',
    };
    expect(valuesOf(file, env).port).toBe(3306);
  });

  test('but not a refused key within an ignored family, nor more files to read', () => {
    expect(problemsOf(lines('jvm.agent=x'))).toContain('There is no JVM.');
    expect(problemsOf('quarkus.config.locations=more')).toContain('--config');
  });

  test('keys under an ignored prefix, and those of another group of the same prefix', () => {
    const env = { DEBEZIUM_SINK_NATS_JETSTREAM_URL: 'x' };
    const settings = settingsOf(`debezium.sink.nats-jetstream.a=1\n${S}signal.b=2`, env);
    const b = { key: 'signal.b', type: types.integer(), doc: '' };
    settings.read(group);
    expect(settings.read({ title: '', prefix: S, options: { b } })).toEqual({ b: 2 });
    settings.ignore('debezium.sink.nats-jetstream.');
    expect(() => settings.assertValid()).not.toThrow();
  });
});

describe('keys', () => {
  test('an alias counts, and the stronger source wins between spellings', () => {
    expect(valuesOf(lines('database.useSSL=true')).ssl).toBe(true);
    const env = { DEBEZIUM_SOURCE_DATABASE_USESSL: 'false' };
    expect(valuesOf(lines('database.ssl=true'), env).ssl).toBe(false);
  });

  test('a family has its members in order, each under its closest pattern', () => {
    const file = lines(
      'column.mask.with.3.chars=a',
      'column.mask.with.12.chars=b',
      'column.mask.hash.SHA-256.with.salt.Se.a_Salt=c',
      'column.mask.hash.v2.MD5.with.salt.x=d',
    );
    const values = valuesOf(file, {
      DEBEZIUM_SOURCE_COLUMN_MASK_HASH_SHA_256_WITH_SALT_SE_A_SALT: 'overridden',
      DEBEZIUM_SOURCE_COLUMN_MASK_WITH_5_CHARS: 'e',
    });
    expect(values.masks).toEqual([
      { parts: ['3'], value: 'a' },
      { parts: ['12'], value: 'b' },
      { parts: ['5'], value: 'e' },
    ]);
    expect(values.hashes).toEqual([
      { parts: ['SHA-256', 'Se.a_Salt'], value: [/^(?:overridden)$/iu] },
    ]);
    expect(values.hashesV2).toEqual([{ parts: ['MD5', 'x'], value: [/^(?:d)$/iu] }]);
  });

  test('the first prefix under which a key is set wins', () => {
    const file =
      'f.database.port=1\nf.key.database.port=2\nf.database.ssl=true\nf.key.database.ssl=';
    const settings = settingsOf(file, { F_DATABASE_PORT: '3' });
    expect(settings.read(group, 'f.key.', 'f.')).toMatchObject({ port: 2, ssl: true });
    expect(settings.read(group, 'f.value.', 'f.').port).toBe(3);
    settings.assertValid();
  });

  test('readRest gives what no group has read, and hides what looks secret', () => {
    const file = lines('database.port=1', 'myKey=${A}', 'other=a', 'api.token=tok-12345');
    const env = { A: 'x', DEBEZIUM_SOURCE_OTHER: 'b', DEBEZIUM_SOURCE_NEW_ONE: 'c' };
    const settings = settingsOf(file, env);
    settings.read(group);
    expect(settings.readRest(S)).toEqual({
      myKey: 'x',
      other: 'b',
      'new.one': 'c',
      'api.token': 'tok-12345',
    });
    expect(settings.redact('got tok-12345')).toBe('got ***');
    settings.assertValid();
  });
});

describe('redact', () => {
  function redactWith(password, text) {
    const env = { DEBEZIUM_SOURCE_DATABASE_PASSWORD: password };
    const file = lines('database.hostname=inventory', 'column.mask.hash.MD5.with.salt.s4lt-9=a');
    const settings = settingsOf(file, env);
    settings.read(group);
    const { redact } = settings;
    return redact(text);
  }

  test.each([
    ['s3cr.et(', 'xs3cr.et(x s3crxet(', 'x***x s3crxet('],
    ['a"b/c 123', 'a\\"b/c 123 a%22b%2Fc%20123', '*** ***'],
    ['swordfish', 'swordfish, swordfishes', '***, swordfishes'],
    ['x', 'salt s4lt-9', 'salt ***'],
    ['1', "1 of 10 at 127.0.0.1; password='1'", "1 of 10 at 127.0.0.1; password='***'"],
    ['debezium', 'debezium.sink amqp://u:debezium@h', 'debezium.sink amqp://u:***@h'],
    ['inventory', 'host inventory, password: inventory', 'host inventory, password: ***'],
  ])('with the password %s', (password, text, expected) => {
    expect(redactWith(password, text)).toBe(expected);
  });
});
