import { describe, expect, test } from 'vitest';
import { FILE, problemsOf, S, valuesOf } from './fixture.js';

const PASSWORD = `${S}database.password=`;
const PROVIDERS = 'org.apache.kafka.common.config.provider';

describe('${...}', () => {
  test.each([
    ['${A}', 'one'],
    ['${my.name}-${MISSING:two}', 'dotted-two'],
    ['${MISSING:${ALSO:${A}}}', 'one'],
    ['${MISSING:}x', 'x'],
    ['${MISSING:http://h:1}', 'http://h:1'],
    ['${A:${MISSING}}', 'one'],
    ['${my.${WHICH}}', 'dotted'],
    ['${INDIRECT}', 'one'],
    ['${a}', 'lower'],
    ['$1$Value$', '$1$Value$'],
    ['a$$b', 'a$b'],
    ['a\\\\$b', 'a$b'],
    ['$${topic}', '${topic}'],
    ['\\\\${topic}', '${topic}'],
    ['\\${A}', 'one'],
    ['$$${A}', '$one'],
  ])('%s gives %s', (written, expected) => {
    const env = { A: 'one', a: 'lower', MY_NAME: 'dotted', WHICH: 'name', INDIRECT: '${A}' };
    expect(valuesOf(PASSWORD + written, env).password).toBe(expected);
  });

  test("a key of the user's own is accepted if any profile refers to it", () => {
    const file = `db.pw=x\ndb.dev=y\n${PASSWORD}\${db.pw}\n%dev.${PASSWORD}\${db.dev}`;
    expect(valuesOf(file).password).toBe('x');
  });

  test.each([
    ['${NOPE}', '${NOPE} names no key or variable; set NOPE in the environment'],
    ['${oops', 'never closed'],
    [`\${${S}database.password}`, 'circle'],
    ['${file:nowhere}', 'Cannot read'],
    [`\${file:${FILE}:nokey}`, 'has no key nokey'],
  ])('%s is a problem', (written, message) => {
    expect(problemsOf(PASSWORD + written)).toContain(message);
  });

  test('a password that only looks like a reference is not quoted', () => {
    expect(problemsOf(`${PASSWORD}ab\${hunter2}`)).not.toContain('hunter2');
  });

  test('references that multiply are stopped', () => {
    const keys = Array.from({ length: 25 }, (_, n) => `k${n}=\${k${n + 1}}\${k${n + 1}}\n`);
    const file = `${keys.join('')}k25=${'x'.repeat(10_000)}\n${PASSWORD}\${k0}`;
    expect(problemsOf(file)).toContain('more than a megabyte');
  });
});

describe('secrets from files', () => {
  const secrets = { 'run/pw': ' a$$b${c}\\d \n', 'run/db.properties': 'pw=x${y}\n' };
  const declare = (name, kind) =>
    `${S}config.providers=${name}\n${S}config.providers.${name}.class=${PROVIDERS}.${kind}ConfigProvider\n`;

  test.each([
    ['', '${file:run/pw}', ' a$$b${c}\\d '],
    ['', '${file:${DIR}/pw}', ' a$$b${c}\\d '],
    [declare('file', 'File'), '$${file:run/db.properties:pw}', 'x${y}'],
    [declare('vault', 'File'), '\\\\${vault:run/db.properties:pw}', 'x${y}'],
    [declare('dir', 'Directory'), '$${dir:run:pw}', ' a$$b${c}\\d '],
    [declare('env', 'EnvVar'), '$${env:DEBEZIUM_PW}', 'p$$w'],
  ])('are taken as they are: %#', (providers, written, expected) => {
    const env = { DIR: 'run', ...(written.includes('env') && { DEBEZIUM_PW: 'p$$w' }) };
    const files = { ...secrets, [FILE]: providers + PASSWORD + written };
    expect(valuesOf(files, env).password).toBe(expected);
  });

  test('a provider without a class is a problem', () => {
    expect(problemsOf(`${S}config.providers=vault`)).toContain('providers.vault.class is required');
  });
});
