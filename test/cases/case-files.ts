// Reads the cases in sql/, and prints records as the files beside them hold them.
import { hash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { stringify } from 'lossless-json';

const FOLDER = path.join(import.meta.dirname, 'sql');
const MOST_LINES = 120;
const LONGEST_STRING = 200;

export function casesFor(version) {
  const flavour = version.startsWith('mariadb') ? 'mariadb' : 'mysql';
  const wanted = new RegExp(process.env.CASES ?? '');
  return fs
    .readdirSync(FOLDER)
    .filter((file) => file.endsWith('.sql'))
    .map((file, index) => readCase(path.basename(file, '.sql'), `case${index}_`, flavour, version))
    .filter(({ name }) => wanted.test(name))
    .filter(({ servers }) => servers.includes(flavour) || servers.includes(version));
}

/** Cases share a server, so each gets databases of its own in place of `shop` and `shop2`. */
function readCase(name, prefix, flavour, version) {
  const script = fs
    .readFileSync(path.join(FOLDER, `${name}.sql`), 'utf8')
    .replace(/\bshop2?\b/g, `${prefix}$&`);
  const header = (key) => new RegExp(`^-- ${key}: (.*)`, 'm').exec(script)?.[1].split(' ') ?? [];
  const [setUp, stream] = script.split(/^-- stream\n/m).map((sql) => sql.replace(/^--.*\n/gm, ''));
  const servers = header('servers');
  if (servers.length === 0 || !stream) throw new Error(`${name} lacks "servers:" or "stream".`);
  const differs = servers.includes(flavour) && servers.includes(version);
  return {
    name,
    prefix,
    servers,
    unlogged: header('unlogged'),
    databases: [`${prefix}shop`, `${prefix}shop2`],
    setUp,
    statements: stream.split(/;$/m).flatMap((statement) => statement.trim() || []),
    expectedFile: path.join(FOLDER, `${name}.${differs ? version : flavour}.jsonl`),
  };
}

const digest = (text) => hash('sha256', text).slice(0, 16);

function shorten(_key, value) {
  if (typeof value !== 'string' || value.length <= LONGEST_STRING) return value;
  return `${value.slice(0, 20)}… ${value.length} characters, ${digest(value)}`;
}

function describeField({ field, type, name, optional, default: fallback }) {
  const logical = name ? `/${name.split('.').at(-1)}` : '';
  const initial = fallback === undefined ? '' : ` = ${stringify(fallback)}`;
  return `${field}: ${type}${logical}${optional ? '?' : ''}${initial}`;
}

/** Topic by topic, a line for each record, and one for the schema whenever it changes. */
export function printRecords(records, prefix) {
  const topics = new Map();
  for (const { topic, key, value } of records) {
    if (!topics.has(topic)) topics.set(topic, { lines: [], schema: undefined });
    const state = topics.get(topic);
    const { op = 'tombstone', before, after } = value?.payload ?? {};
    const fields = value?.schema.fields[1].fields.map(describeField);
    const schema = stringify({ topic, fields });
    if (value && schema !== state.schema) state.lines.push((state.schema = schema));
    const line = { op, key: key?.payload, before: before ?? undefined, after: after ?? undefined };
    state.lines.push(stringify(line, shorten));
  }
  const lines = [...topics.keys()]
    .sort((a, b) => (a < b ? -1 : 1))
    .flatMap((topic) => topics.get(topic).lines);
  const plain = lines.map((line) => line.replaceAll(prefix, ''));
  if (plain.length > MOST_LINES) {
    const rest = plain.splice(20);
    plain.push(stringify({ more: rest.length, digest: digest(rest.join('\n')) }));
  }
  return `${plain.join('\n')}\n`;
}
