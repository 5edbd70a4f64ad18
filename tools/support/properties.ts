import fs from 'node:fs';
import path from 'node:path';

/** An `undefined` value leaves the key out, so that a spread can remove a default. */
export type Properties = Record<string, string | number | boolean | undefined>;

/** Writes a Java properties file that reads back as exactly these values. */
export function writeProperties(file: string, properties: Properties): string {
  const escape = (text: string) => text.replaceAll('\\', '\\\\').replaceAll('\n', '\\n');
  const lines = Object.entries(properties)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => `${key}=${escape(String(value))}\n`);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, lines.join(''));
  return file;
}
