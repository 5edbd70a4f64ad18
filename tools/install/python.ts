import path from 'node:path';
import { run } from '../support/child.js';
import { cached } from './cache.js';
import { condaPackages } from './conda.js';

/** Installs packages from PyPI into an environment of their own, and returns its interpreter. */
export async function pythonWith(name: string, requirements: string[]): Promise<string> {
  const base = path.join(await condaPackages('python-3.12', ['python=3.12']), 'bin/python');
  const home = await cached(name, async (dir) => {
    await run([base, '-m', 'venv', dir]);
    await run([path.join(dir, 'bin/python'), '-m', 'pip', 'install', '--quiet', ...requirements]);
  });
  return path.join(home, 'bin/python');
}
