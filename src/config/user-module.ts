import { createRequire } from 'node:module';
import { dirname, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { messageOf } from '../errors.js';

/**
 * The default export of the user's own code: a path from the working directory, or a package that
 * is installed there. Throws an Error that says why not, for the caller to report under its key.
 */
export async function importUserModule(specifier: string): Promise<unknown> {
  const require = createRequire(resolve('application.js'));
  const isFile = !specifier.startsWith('@') && /\.[cm]?js$/.test(specifier);
  try {
    const path = require.resolve(isFile ? resolve(specifier) : specifier);
    return ((await import(pathToFileURL(path).href)) as { default?: unknown }).default;
  } catch (cause) {
    const reason = messageOf(cause).split('\n')[0]!;
    throw new Error(`cannot load ${specifier}: ${reason}${remedyFor(reason)}`, { cause });
  }
}

// Node does not look among global packages, and `npm install tailrace` would not fetch this one.
function remedyFor(reason: string): string {
  if (!/^Cannot find (?:package|module) 'tailrace'/.test(reason)) return '';
  const root = dirname(createRequire(import.meta.url).resolve('tailrace/package.json'));
  return `. In the module's folder, run \`mkdir -p node_modules && ln -s '${root}' node_modules/tailrace\``;
}
