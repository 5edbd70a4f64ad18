import { describe, expect, test } from 'vitest';
import { FILE, problemsOf, S, valuesOf } from './fixture.js';

const host = (name) => `${S}database.hostname=${name}\n`;
const HOST = 'DEBEZIUM_SOURCE_DATABASE_HOSTNAME';

describe('where settings come from', () => {
  test('each source beats the next', () => {
    const files = {
      '.env': `${HOST}=dotenv`,
      'config/application.yaml': 'debezium.source.database.hostname: yaml',
      [FILE]: host('config'),
      'conf/application.properties': host('conf'),
    };
    const env = { JAVA_OPTS: `-Xmx1g -D${S}database.hostname=flag -Dother=1`, [HOST]: 'env' };
    const winners = [];
    for (const name of [...Object.keys(env), ...Object.keys(files)]) {
      winners.push(valuesOf(files, env).host);
      delete env[name];
      delete files[name];
    }
    expect(winners).toEqual(['flag', 'env', 'dotenv', 'yaml', 'config', 'conf']);
  });

  test("the image's defaults give way to a file", () => {
    const env = { IMAGE_DEFAULTS: `-D${S}database.hostname=image` };
    expect([valuesOf({}, env).host, valuesOf(host('file'), env).host]).toEqual(['image', 'file']);
  });

  test('conf/ adds nothing to config/, and neither adds to --config', () => {
    const files = { [FILE]: host('a'), 'conf/application.properties': `${S}database.port=1` };
    expect(valuesOf(files)).toMatchObject({ host: 'a', port: 3306 });
    expect(valuesOf({ ...files, mine: `${S}database.port=2` }, {}, 'mine')).toMatchObject({
      host: undefined,
      port: 2,
    });
  });

  test('a --config file that is missing is named', () => {
    expect(problemsOf({}, {}, 'nope.properties')).toMatch(/^Cannot read nope.properties: ENOENT/);
  });

  test('variables alone suffice, in any case, and reach keys with dashes and capitals', () => {
    const env = { [HOST]: 'h', debezium_source_routing_key: 'r', [`${S}database.port`]: '9' };
    expect(valuesOf({}, env)).toMatchObject({ host: 'h', routingKey: 'r', port: 9 });
  });

  test('.env may use export and quotes, and may be a directory', () => {
    const text = `export ${HOST}="h"\nDEBEZIUM_SOURCE_DATABASE_PASSWORD='a#b'\nOTHER=1`;
    expect(valuesOf({ '.env': text })).toMatchObject({ host: 'h', password: 'a#b' });
    expect(valuesOf({ '.env/pyvenv.cfg': '' }).port).toBe(3306);
  });

  test('empty means unset, even over a weaker source, unless the option keeps it', () => {
    const file = `${host('h')}${S}database.port=\n${S}field.prefix=`;
    expect(valuesOf(file, { [HOST]: '' })).toMatchObject({
      host: undefined,
      port: 3306,
      fieldPrefix: '',
    });
  });
});

describe('syntax', () => {
  const clean = `${host('h')}${S}database.port=7\n${S}database.ssl=false\n`;

  test.each([
    ['a BOM', `\uFEFF${clean}`],
    ['CRLF', clean.replaceAll('\n', '\r\n')],
    ['CR', clean.replaceAll('\n', '\r')],
    ['colons', clean.replaceAll('=', ' : ')],
    ['spaces after values', clean.replaceAll('\n', ' \n')],
    ['False', clean.replace('false', 'False')],
    ['continued lines', clean.replaceAll('=', '=\\\n   ')],
    ['an earlier duplicate', `${S}database.port=x\n${clean}`],
    ['a Latin-1 comment', Buffer.from(`# café C:\\users\n${clean}`, 'latin1')],
  ])('%s changes nothing', (_, text) => {
    expect(valuesOf(text)).toMatchObject({ host: 'h', port: 7, ssl: false });
  });

  test.each([
    [Buffer.from(`\uFEFF${clean}`, 'utf16le'), ':1: the text is not UTF-8'],
    [Buffer.from(`\n${S}database.password=café`, 'latin1'), ':2: the text is not UTF-8'],
    [`\n\n${S}database.password=a\\user`, ':3: \\u is not followed by four'],
    [`${S}column.exclude.list=shop.t\\d+.ssn`, 'drops the backslash of \\d'],
    [`${S}column.exclude.list=shop.t.ssn # private`, 'a comment must have a line of its own'],
    [`${S}column.exclude.list="shop.t.ssn"`, 'without quotes'],
    [`${S}column.exclude.list=shop.t.ssn;shop.t.pin`, 'only a comma separates patterns'],
    [`${S}column.exclude.list=shop.t.ssn \\\n  shop.t.pin`, 'a comma is missing'],
    [String.raw`${S}column.exclude.list=shop\\.t\\.ssn shop\\.t\\.pin`, 'a comma is missing'],
    [`${S}database.port=3306 # the default`, 'a comment must have a line of its own'],
    [`${S}database.port="3306"`, 'without quotes'],
  ])('what would be misread is refused: %#', (text, message) => {
    expect(problemsOf(text)).toContain(message);
  });

  test('YAML keeps text as written, joins lists and names lines', () => {
    const yaml = (text) => ({ 'config/application.yaml': `debezium:\n  source:\n${text}` });
    const values = valuesOf(
      yaml('    database: {password: 007, port: ~}\n    column.exclude.list:\n    - a\n    - b,c'),
    );
    expect(values).toMatchObject({ password: '007', port: 3306 });
    expect(values.exclude.map((pattern) => pattern.test('b,c'))).toEqual([false, true]);
    expect(problemsOf(yaml('    database.port: x'))).toContain('application.yaml:3:');
    const broken = problemsOf(yaml('    database.password: "hunter2\n  x: ['));
    expect(broken).toMatch(/application.yaml:\d+: .*Correct the YAML/);
    expect(broken).not.toContain('hunter2');
  });
});

describe('profiles', () => {
  const file = `%prod.${host('prod')}%dev,test.${host('dev')}${host('plain')}%other.unknown=1\n`;

  test.each([
    [{}, 'prod'],
    [{ QUARKUS_PROFILE: 'test' }, 'dev'],
    [{ QUARKUS_PROFILE: 'none' }, 'plain'],
    [{ QUARKUS_PROFILE: 'dev,prod' }, 'prod'],
    [{ [HOST]: 'env' }, 'env'],
    [{ [`_PROD_${HOST}`]: 'profiled', [HOST]: 'env' }, 'profiled'],
  ])('%o gives %s', (env, expected) => {
    expect(valuesOf(file, env).host).toBe(expected);
  });

  test('the file can choose the profile', () => {
    expect(valuesOf(`${file}quarkus.profile=\${STAGE:dev}`).host).toBe('dev');
  });
});
