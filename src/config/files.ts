import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { Properties } from 'properties-file/parser';
import type * as Yaml from 'yaml';
import { FatalError, messageOf } from '../errors.js';
import type { Property } from './property.js';

const NOT_UTF8 = /[\0\uFFFD]/;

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

function readText(path: string, name: string): string {
  try {
    return new TextDecoder().decode(readFileSync(path));
  } catch (error) {
    throw new FatalError(`Cannot read ${name}: ${messageOf(error)}.`, undefined, { cause: error });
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

  const resolve = (node: unknown) => (yaml.isAlias(node) ? node.resolve(document) : node);
  function textOf(node: unknown, offset: number | undefined): string {
    if (node === null) return '';
    if (!yaml.isScalar<string>(node)) throw invalid(offset, 'expected a value or a list of values');
    return node.type === 'PLAIN' && /^(?:~|null)$/.test(node.value) ? '' : node.value;
  }
  function flatten(node: unknown, path: string[], offset?: number): Property[] {
    if (path.length > 32) throw invalid(offset, 'the keys are nested too deeply');
    if (yaml.isMap<Yaml.Scalar<string>>(node)) {
      return node.items.flatMap(({ key, value }) => {
        const part = textOf(key, offset);
        // `~` gives a value to a key that also has children.
        return flatten(resolve(value), part === '' ? path : [...path, part], key.range?.[0]);
      });
    }
    const text = yaml.isSeq(node)
      ? node.items.map((item) => textOf(resolve(item), offset).replaceAll(',', '\\,')).join(',')
      : textOf(node, offset);
    return [{ key: path.join('.'), text, origin: at(offset) }];
  }
  return document.contents ? flatten(document.contents, []) : [];
}
