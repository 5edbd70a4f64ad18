import { neutralise } from '../../monitor/readable.js';
import type { Advice, Place } from '../../source/positions.js';

const LABEL_WIDTH = 10;
const BYTE_UNITS = ['B', 'kB', 'MB', 'GB', 'TB'];
const TIME_UNITS = [
  ['d', 86_400],
  ['h', 3600],
  ['min', 60],
  ['s', 1],
] as const;

/** Labelled lines for a person. Names from the database cannot steer the terminal. */
export class Page {
  constructor(private readonly redact: (text: string) => string) {
    // A reader that leaves early, as `head` does, is no fault of ours.
    process.stdout.on('error', () => {});
  }

  say(text: string): void {
    process.stdout.write(`${neutralise(this.redact(text))}\n`);
  }

  /** After an empty line. */
  conclude(text: string): void {
    this.say('');
    this.say(text);
  }

  field(label: string, ...lines: (string | undefined)[]): void {
    for (const [index, line] of lines.filter(Boolean).entries())
      this.say((index === 0 ? label : '').padEnd(LABEL_WIDTH) + line);
  }

  place(label: string, { location, transactionIds }: Place): void {
    this.field(label, location, transactionIds && `after ${transactionIds}`);
  }

  advise(label: string, { problem, remedy }: Advice): void {
    this.field(label, problem, remedy);
  }

  flush(): Promise<unknown> {
    return new Promise((flushed) => process.stdout.write('', flushed));
  }
}

export function printTime(time: number): string {
  return `${new Date(time).toISOString().slice(0, 19).replace('T', ' ')} UTC`;
}

/** In its two largest units. */
export function printDuration(seconds: number): string {
  const index = TIME_UNITS.findIndex(([, size]) => seconds >= size);
  const [[name, size] = ['s', 1], next] = index < 0 ? [] : TIME_UNITS.slice(index);
  const rest = next ? Math.floor((seconds % size) / next[1]) : 0;
  return `${Math.floor(seconds / size)} ${name}${rest > 0 ? ` ${rest} ${next![0]}` : ''}`;
}

export function printBytes(bytes: number): string {
  const power = Math.min(Math.floor(Math.log10(bytes || 1) / 3), BYTE_UNITS.length - 1);
  return `${(bytes / 1000 ** power).toFixed(power === 0 ? 0 : 1)} ${BYTE_UNITS[power]}`;
}
