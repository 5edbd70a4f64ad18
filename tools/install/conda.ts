import { run } from '../support/child.js';
import { cached } from './cache.js';
import { oneAtATime } from './one-at-a-time.js';
import { Unobtainable, findProgram } from './programs.js';

const inTurn = oneAtATime();

export const findConda = (): string | undefined => findProgram('micromamba', 'mamba', 'conda');

/** Installs conda-forge packages into the cache and returns their prefix. */
export function condaPackages(name: string, specs: string[]): Promise<string> {
  return cached(name, (prefix) => {
    const conda = findConda();
    if (!conda) {
      throw new Unobtainable(
        `${name} comes from conda-forge and cannot be had with apt. ` +
          'Put micromamba, mamba or conda on the PATH and run this again.',
      );
    }
    const channel = ['--override-channels', '--channel', 'conda-forge'];
    return inTurn(() =>
      run([conda, 'create', '--yes', '--quiet', '--prefix', prefix, ...channel, ...specs]),
    );
  });
}
