import { existsSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expand } from './expand.js';
import { readConfigFile, readDotEnv } from './files.js';
import { dotted, findProperty, type Property } from './property.js';

export interface SettingsSources {
  readonly cwd: string;
  readonly env: Readonly<Record<string, string | undefined>>;
  /** Read instead of the files under `config/` or `conf/`. */
  readonly file?: string | undefined;
}

const DIRECTORIES = ['config', 'conf'];
const FILE_NAMES = ['application.yaml', 'application.yml', 'application.properties'];
const REFERENCE = /(?<=\$\{(?:\w+:)?)[\w.-]+(?=[:}])/g;
const JVM_FLAG =
  /(?:^|\s)-D((?:%[^.\s]+\.)?(?:debezium|quarkus|tailrace)\.[^=\s]+)=(?:"([^"]*)"|'([^']*)'|(\S*))/g;

interface Found {
  /** Those of the active profiles, strongest first. */
  readonly properties: readonly Property[];
  readonly files: readonly string[];
  /** What `${...}` refers to, in any profile: keys of the user's own, which need no reader. */
  readonly references: readonly string[];
}

export function readSources({ cwd, env, file }: SettingsSources): Found {
  const files = file === undefined ? findFiles(cwd) : [file];
  const dotEnv = join(cwd, '.env');
  // Python's virtual environments are often directories of this name.
  const hasDotEnv = statSync(dotEnv, { throwIfNoEntry: false })?.isFile();
  const layers = [
    jvmFlags(env, 'JAVA_OPTS'),
    jvmFlags(env, 'DEBEZIUM_OPTS'),
    variables(env),
    hasDotEnv ? readDotEnv(dotEnv, '.env').map(asVariable) : [],
    ...files.map((name) => readConfigFile(resolve(cwd, name), name)),
    jvmFlags(env, 'IMAGE_DEFAULTS'),
  ].map((layer) => layer.toReversed());
  const profiles = activeProfiles(layers.flat());
  return {
    properties: layers.flatMap((layer) => applyProfiles(layer, profiles)),
    files,
    references: layers.flat().flatMap(({ text }) => text.match(REFERENCE) ?? []),
  };
}

// One directory only: a forgotten file in the other must not add keys unseen.
function findFiles(cwd: string): string[] {
  const found = DIRECTORIES.map((directory) =>
    FILE_NAMES.map((name) => `${directory}/${name}`).filter((name) => existsSync(join(cwd, name))),
  );
  return found.find((names) => names.length > 0) ?? [];
}

function jvmFlags(env: SettingsSources['env'], origin: string): Property[] {
  return [...(env[origin] ?? '').matchAll(JVM_FLAG)].map(([, key = '', double, single, bare]) => ({
    key,
    text: double ?? single ?? bare ?? '',
    origin,
  }));
}

function variables(env: SettingsSources['env']): Property[] {
  return (
    Object.entries(env)
      .map(([key, text = '']) => asVariable({ key, text, origin: 'environment' }))
      // Kubernetes sets this for a service, whose name may make it look like one of our keys.
      .filter(
        ({ key, text }) => !/^(?:DEBEZIUM|TAILRACE)\w*_PORT=(?:tcp|udp):/.test(`${key}=${text}`),
      )
  );
}

/** A name with dots in it is the key itself. */
function asVariable(property: Property): Property {
  return { ...property, isAmbient: true, isVariable: !property.key.includes('.') };
}

/** Strongest first. */
function activeProfiles(properties: readonly Property[]): string[] {
  const lookUp = (key: string) => findProperty(properties, key)?.text;
  let names = lookUp('quarkus.profile') ?? '';
  try {
    names = expand(names, { lookUp, providers: new Map() });
  } catch {
    // Reported with all other problems, when the key is read as an option.
  }
  return (names.trim() || 'prod').split(/\s*,\s*/).toReversed();
}

function applyProfiles(layer: readonly Property[], profiles: readonly string[]): Property[] {
  const inProfile = (profile: string) =>
    layer.flatMap((property) => {
      const key = keyInProfile(property, profile);
      return key === undefined ? [] : [{ ...property, key }];
    });
  return [...profiles.flatMap(inProfile), ...layer.filter(({ key }) => !/^%[^.]+\./.test(key))];
}

function keyInProfile({ key, isVariable }: Property, profile: string): string | undefined {
  if (isVariable) {
    const prefix = dotted(`%${profile}.`);
    return dotted(key).startsWith(prefix) ? key.slice(prefix.length) : undefined;
  }
  const [, names, rest] = /^%([^.]+)\.(.*)$/s.exec(key) ?? [];
  return names?.split(',').includes(profile) ? rest : undefined;
}
