import { resolve } from 'node:path';
import type { Provider } from './expand.js';
import { readConfigFile, readText } from './files.js';
import { defineOptions, type ValuesOf } from './option.js';
import { listOf, named, text } from './option-types.js';
import type { SettingsSources } from './sources.js';

const PACKAGE = 'org.apache.kafka.common.config.provider';

export const profileOptions = defineOptions({
  title: 'Profiles',
  prefix: 'quarkus.',
  options: {
    profiles: {
      key: 'profile',
      type: listOf(text),
      default: 'prod',
      doc: 'The profiles whose `%name.` keys apply; the last is the strongest.',
    },
  },
  refused: { 'config.locations': 'Name the file with --config.' },
});

export const providerOptions = defineOptions({
  title: 'Secret providers',
  prefix: 'debezium.source.config.',
  options: {
    names: {
      key: 'providers',
      type: listOf(text),
      doc: 'The names that work as `${name:...}`, besides `file`, which always does.',
    },
    classes: {
      key: 'providers.<name>.class',
      type: named({
        [`${PACKAGE}.FileConfigProvider`]: 'file',
        [`${PACKAGE}.DirectoryConfigProvider`]: 'directory',
        [`${PACKAGE}.EnvVarConfigProvider`]: 'variable',
      }),
      doc: 'Whether the name reads `path:key`, `directory:file` or an environment variable.',
    },
  },
  check: ({ names = [], classes }) =>
    names
      .filter((name) => name !== 'file' && !classes.some(({ parts }) => parts[0] === name))
      .map((name) => `debezium.source.config.providers.${name}.class is required.`),
});

export function createProviders(
  classes: ValuesOf<typeof providerOptions>['classes'],
  { cwd, env }: SettingsSources,
): Map<string, Provider> {
  const kinds: Record<(typeof classes)[number]['value'], Provider> = {
    file(reference) {
      const [path, key] = splitReference(reference);
      if (key === undefined) return readWhole(resolve(cwd, path));
      const found = readConfigFile(resolve(cwd, path), path).findLast((line) => line.key === key);
      if (!found) throw new Error(`${path} has no key ${key}`);
      return found.text;
    },
    directory: (reference) => readWhole(resolve(cwd, ...splitReference(reference))),
    variable(name) {
      const value = env[name];
      if (value === undefined) throw new Error(`the variable ${name} is not set`);
      return value;
    },
  };
  const declared = classes.map(({ parts, value }) => [parts.join(), kinds[value]] as const);
  return new Map([['file', kinds.file], ...declared]);
}

function splitReference(reference: string): [path: string] | [path: string, key: string] {
  const [, path, key] = /^(.+):([^/\\]+)$/.exec(reference) ?? [];
  return path === undefined || key === undefined ? [reference] : [path, key];
}

/** Without the line end that `echo` and editors add. */
function readWhole(path: string): string {
  return readText(path, path).replace(/\r?\n$/, '');
}
