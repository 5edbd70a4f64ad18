import type { Option, OptionGroup } from './option.js';

/** The Markdown reference of the groups. Those of one title and prefix share a section. */
export function renderReference(groups: readonly OptionGroup[]): string {
  const sections = new Map<string, OptionGroup[]>();
  for (const group of new Set(groups)) {
    const name = `${group.title}\n${group.prefix}`;
    sections.set(name, [...(sections.get(name) ?? []), group]);
  }
  return `${[...sections.values()].map(renderSection).join('\n\n')}\n`;
}

function renderSection(groups: readonly OptionGroup[]): string {
  const { title = '', prefix = '' } = groups[0] ?? {};
  const options = groups.flatMap((group) => Object.values(group.options));
  const ignored = groups.flatMap((group) => group.ignored ?? []);
  const accepted = groups
    .flatMap((group) => Object.entries(group.acceptedAt ?? {}))
    .map(([key, value]) => code(`${key}=${value}`));
  const refused = new Map<string, string[]>();
  for (const [key, reason] of groups.flatMap((group) => Object.entries(group.refused ?? {}))) {
    refused.set(reason, [...(refused.get(reason) ?? []), key]);
  }
  return [
    `### ${title}`,
    `Keys start with ${code(prefix)}`,
    table(['Key', 'Value', 'Default', 'Meaning'], options.map(optionRow)),
    ignored.length > 0 ? `Accepted, with no effect: ${ignored.map(code).join(', ')}.` : '',
    accepted.length > 0 ? `Accepted at these values only: ${accepted.join(', ')}.` : '',
    table(
      ['Stops start-up', 'Why, and what to do'],
      [...refused].map(([reason, keys]) => [keys.map(code).join(', '), prose(reason)]),
    ),
  ]
    .filter((block) => block !== '')
    .join('\n\n');
}

function optionRow(option: Option): string[] {
  const notes = [
    prose(option.doc),
    option.aliases?.length ? `Also spelt ${option.aliases.map(code).join(', ')}.` : '',
    option.secret ? 'Never printed.' : '',
  ];
  const fallback = option.default ? code(option.default) : '';
  return [
    code(option.key),
    prose(option.type.expected),
    option.required ? 'required' : fallback,
    notes.filter((note) => note !== '').join(' '),
  ];
}

function table(heading: readonly string[], rows: readonly string[][]): string {
  if (rows.length === 0) return '';
  const cell = (text: string) => text.replaceAll('|', '\\|').replace(/\s*\n\s*/g, ' ');
  return [heading, heading.map(() => '---'), ...rows]
    .map((row) => `| ${row.map(cell).join(' | ')} |`)
    .join('\n');
}

function code(text: string): string {
  return text.includes('`') ? `\`\` ${text} \`\`` : `\`${text}\``;
}

/** Outside code spans, keeps `<name>` and `*` from being taken for markup. */
function prose(text: string): string {
  return text.replace(/`[^`]*`|[<*]/g, (found) => (found.length === 1 ? `\\${found}` : found));
}
