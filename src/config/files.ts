import { closeSync, openSync, readSync } from 'node:fs';
import { createRequire } from 'node:module';
import { Properties } from 'properties-file/parser';
import type * as Yaml from 'yaml';
import { FatalError, messageOf } from '../errors.js';
import type { Property } from './property.js';

const NOT_UTF8 = /[\0\uFFFD]/;
/** Four times what a Kubernetes ConfigMap holds. */
const MOST_FILE_BYTES = 4 << 20;
/** A few lines of YAML can name each other's aliases without end. */
const MOST_YAML_VALUES = 100_000;
const DEEPEST_YAML = 32;

/** `name` is how messages call the file. */
export function readConfigFile(path: string, name: string): Property[] {
  const content = readText(path, name);
  const properties = /\.ya?ml$/i.test(path)
    ? parseYaml(content, name)
    : parseProperties(content, name);
  return properties.map(assertUtf8);
}

/** Quarkus reads it as properties; `export` and quotes are how everyone else writes it. */
export function readDotEnv(path: string, name: string): Property[] {
  const content = readText(path, name).replace(/^[ \t]*export[ \t]+/gm, '');
  return parseProperties(content, name).map((property) => ({
    ...property,
    text: property.text.replace(/^(["'])(.*)\1\s*$/s, '$2'),
  }));
}

export function readText(path: string, name: string): string {
  let bytes: Buffer;
  try {
    bytes = readStart(path, MOST_FILE_BYTES + 1);
  } catch (error) {
    throw new FatalError(`Cannot read ${name}: ${messageOf(error)}.`, undefined, { cause: error });
  }
  if (bytes.length <= MOST_FILE_BYTES) return new TextDecoder().decode(bytes);
  throw new FatalError(
    `${name} is larger than ${MOST_FILE_BYTES >> 20} MiB.`,
    'Check that it is the right file, and write long lists of tables as patterns.',
  );
}

/** The file may be a pipe, whose size is not known beforehand. */
function readStart(path: string, mostBytes: number): Buffer {
  const bytes = Buffer.allocUnsafe(mostBytes);
  const file = openSync(path, 'r');
  try {
    let size = 0;
    for (let read; (read = readSync(file, bytes, size, mostBytes - size, null)) > 0;) size += read;
    return bytes.subarray(0, size);
  } finally {
    closeSync(file);
  }
}

// Checked for each property, so that a comment in another encoding does no harm.
function assertUtf8(property: Property): Property {
  if (!NOT_UTF8.test(property.key + property.text)) return property;
  throw new FatalError(`${property.origin}: the text is not UTF-8.`, 'Save the file as UTF-8.');
}

function parseProperties(content: string, name: string): Property[] {
  const malformed = /^(?![ \t]*[#!]).*(?<!\\)(?:\\\\)*\\u(?![0-9a-fA-F]{4})/;
  const line = content.split(/\r\n?|\n/).findIndex((text) => malformed.test(text));
  if (line >= 0) {
    throw new FatalError(
      `${name}:${line + 1}: \\u is not followed by four hexadecimal digits.`,
      'Write a backslash as \\\\.',
    );
  }
  return new Properties(content).getProperties().map((node) => ({
    key: node.key,
    text: node.value,
    origin: `${name}:${node.startingLineNumber}`,
    lostEscape: /\\(?![tnrfu])([a-zA-Z])/.exec(node.escapedValue.replaceAll('\\\\', ''))?.[1],
  }));
}

function parseYaml(content: string, name: string): Property[] {
  const yaml = createRequire(import.meta.url)('yaml') as typeof Yaml;
  const lineCounter = new yaml.LineCounter();
  const at = (offset = 0) => `${name}:${lineCounter.linePos(offset).line}`;
  const invalid = (offset: number | undefined, reason: string) =>
    new FatalError(`${at(offset)}: ${reason}.`, 'Correct the YAML.');

  // The failsafe schema leaves `007` and `no` as the text that was written.
  const document = yaml.parseDocument(content, { schema: 'failsafe', lineCounter });
  const [error] = document.errors;
  // The parser's own message quotes the line, which may hold a secret.
  if (error) throw invalid(error.pos[0], error.code.toLowerCase().replaceAll('_', ' '));

  // Resolving an alias searches the whole document.
  const targets = new Map<Yaml.Alias, unknown>();
  let values = 0;
  function resolve(node: unknown): unknown {
    if (++values > MOST_YAML_VALUES) {
      throw new FatalError(
        `${name} has more than ${MOST_YAML_VALUES} values, with its aliases written out.`,
        'Use fewer aliases inside one another.',
      );
    }
    if (!yaml.isAlias(node)) return node;
    if (!targets.has(node)) targets.set(node, node.resolve(document));
    return targets.get(node);
  }
  function textOf(node: unknown, offset: number | undefined): string {
    if (node === null) return '';
    if (!yaml.isScalar<string>(node)) throw invalid(offset, 'expected a value or a list of values');
    return node.type === 'PLAIN' && /^(?:~|null)$/.test(node.value) ? '' : node.value;
  }
  function flatten(node: unknown, path: string[], offset?: number): Property[] {
    if (path.length > DEEPEST_YAML)
      throw invalid(offset, `the keys are nested more than ${DEEPEST_YAML} deep`);
    if (yaml.isMap<Yaml.Scalar<string>>(node)) {
      return node.items.flatMap(({ key, value }) =>
        flatten(resolve(value), [...path, textOf(key, offset)], key.range?.[0]),
      );
    }
    const text = yaml.isSeq(node)
      ? node.items.map((item) => textOf(resolve(item), offset).replaceAll(',', '\\,')).join(',')
      : textOf(node, offset);
    // `~` gives a value to a key that also has children.
    return [{ key: path.filter(Boolean).join('.'), text, origin: at(offset) }];
  }
  return document.contents ? flatten(document.contents, []) : [];
}
