import { styleText } from 'node:util';

interface Entry {
  readonly level: keyof typeof COLOURS;
  readonly timestamp: string;
  readonly message?: string;
}

const COLOURS = { DEBUG: 'gray', INFO: 'green', WARN: 'yellow', ERROR: 'red' } as const;
const INDENT = ' '.repeat('00:00:00 ERROR '.length);

/** Turns one line of the JSON log into text for a person. */
export function formatReadable(line: string, colour: boolean): string {
  const { level, timestamp, message = '', ...fields } = JSON.parse(line) as Entry;
  const paint = (style: Parameters<typeof styleText>[0], text: string) =>
    colour ? styleText(style, text, { validateStream: false }) : text;
  const time = new Date(timestamp).toTimeString().slice(0, 8);
  // The indent also keeps text from a database from passing as a log line of its own.
  const body = message.split(/\r?\n/).map(neutralise).join(`\n${INDENT}`);
  const pairs = Object.entries(fields).map(([name, value]) => {
    const bare = typeof value === 'string' && /^[^\s"]+$/.test(value);
    return ` ${paint('gray', `${name}=`)}${neutralise(bare ? value : JSON.stringify(value))}`;
  });
  return `${paint('gray', time)} ${paint(COLOURS[level], level.padEnd(5))} ${body}${pairs.join('')}\n`;
}

/** Spells out what a terminal would obey: control characters and changes of direction. */
export function neutralise(text: string): string {
  return text.replace(
    /(?!\t)[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}
