import fs from 'node:fs';
import path from 'node:path';

// The tools run from tools/ under vitest, and from build/tools/ under plain Node.
const above = path.resolve(import.meta.dirname, '../..');
const root = fs.existsSync(path.join(above, 'package.json')) ? above : path.dirname(above);

/** The absolute path of a file in the checkout. */
export function projectPath(...segments: string[]): string {
  return path.join(root, ...segments);
}
