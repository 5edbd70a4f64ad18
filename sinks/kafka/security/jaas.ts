import type { OptionType } from '../../../src/index.js';

/** A login module's options. Its class says nothing that `sasl.mechanism` does not. */
type Jaas = Readonly<Record<string, string | undefined>>;

const VALUE = String.raw`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[^\s"';]+`;
const OPTION = String.raw`([\w.$-]+)\s*=\s*(${VALUE})`;
const ENTRY = new RegExp(
  String.raw`^\s*(?:[\w$]+\.)*([\w$]+)\s+(?:required|requisite|sufficient|optional)\b(.*?);?\s*$`,
  'is',
);
const ESCAPES: Readonly<Record<string, string>> = {
  a: '\x07',
  b: '\b',
  f: '\f',
  n: '\n',
  r: '\r',
  t: '\t',
  v: '\v',
};

export const jaas: OptionType<Jaas> = {
  expected: 'one login module, as in `PlainLoginModule required username="u" password="p";`',
  parse(written) {
    const [, module, options = ''] = ENTRY.exec(written) ?? [];
    const option = new RegExp(String.raw`\s*${OPTION}\s*`, 'gsy');
    if (module === undefined || options.replace(option, '').trim() !== '') return undefined;
    const entries = [...options.matchAll(option)].map(([, name, value]) => [name, unquote(value!)]);
    return Object.fromEntries(entries) as Jaas;
  },
};

/** With the escapes of Java's StreamTokenizer, which Kafka reads the entry with. */
function unquote(value: string): string {
  if (!/^["']/.test(value)) return value;
  return value
    .slice(1, -1)
    .replace(/\\(?:([0-3][0-7]{2}|[0-7]{1,2})|(.))/gs, (_, octal?: string, letter?: string) =>
      octal ? String.fromCharCode(parseInt(octal, 8)) : (ESCAPES[letter!] ?? letter!),
    );
}
