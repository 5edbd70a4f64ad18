import { expect, test } from 'vitest';
import { problemsOf, S, valuesOf } from './fixture.js';

const yamlProblems = (text) => problemsOf({ 'config/application.yaml': text });

test('a file may have 4 MiB', () => {
  const file = `${S}database.hostname=a\n#`.padEnd(4 << 20, '-');
  expect(valuesOf(file).host).toBe('a');
  expect(problemsOf(`${file}-`)).toMatch(/application.properties is larger than 4 MiB/);
  expect(problemsOf({}, {}, '/dev/zero')).toMatch(/larger than 4 MiB/);
});

test('so may one that a provider reads', () => {
  const files = {
    'config/application.properties': `${S}database.hostname=\${file:secret}`,
    secret: 'x'.repeat((4 << 20) + 1),
  };
  expect(problemsOf(files)).toMatch(/secret is larger than 4 MiB/);
});

test('YAML whose aliases multiply, or name themselves, is refused', () => {
  const levels = Array.from(
    { length: 25 },
    (_, n) => `k${n + 1}: &k${n + 1} { a: *k${n}, b: *k${n} }`,
  );
  expect(yamlProblems(['k0: &k0 x', ...levels].join('\n'))).toMatch(/more than 100000 values/);
  expect(yamlProblems('a: &a { ~: *a }')).toMatch(/:1: the keys are nested more than 32 deep/);
});

test('YAML that is too deep for its parser is refused', () => {
  expect(yamlProblems(`a: ${'['.repeat(5000)}${']'.repeat(5000)}`)).toMatch(/Correct the YAML/);
});
