import fs from 'node:fs';
import path from 'node:path';

/** This machine lacks the package manager or the sources that something comes from. */
export class Unobtainable extends Error {}

/** The path of the first of these programs that is on the PATH. */
export function findProgram(...names: string[]): string | undefined {
  const dirs = (process.env.PATH ?? '').split(path.delimiter).filter(Boolean);
  return names
    .flatMap((name) => dirs.map((dir) => path.join(dir, name)))
    .find((file) => fs.existsSync(file));
}
