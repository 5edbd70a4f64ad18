import fs from 'node:fs';
import { createRequire } from 'node:module';
import os from 'node:os';
import path from 'node:path';
import { removeDir } from '../support/cleanup.js';
import { until } from '../support/until.js';

const INSTALL_TIMEOUT_MS = 30 * 60_000;

export function cacheDir(): string {
  return path.resolve(process.env.XDG_CACHE_HOME || path.join(os.homedir(), '.cache'), 'tailrace');
}

/**
 * The directory `name` in the user's cache, made by `install` unless an earlier run finished it.
 * The directory does not exist when `install` is called. It is built in place, because conda
 * environments cannot be moved; a lock that dies with its holder keeps other installers out.
 */
export async function cached(
  name: string,
  install: (dir: string) => Promise<unknown>,
): Promise<string> {
  const dir = path.join(cacheDir(), name);
  const marker = path.join(dir, '.complete');
  if (fs.existsSync(marker)) return dir;

  const { tryLock } = createRequire(import.meta.url)('fs-native-extensions') as {
    tryLock: (fd: number) => boolean;
  };
  fs.mkdirSync(cacheDir(), { recursive: true });
  const lock = fs.openSync(`${dir}.lock`, 'w');
  try {
    await until(`another install of ${name}`, () => tryLock(lock), {
      timeoutMs: INSTALL_TIMEOUT_MS,
    });
    if (!fs.existsSync(marker)) {
      process.stderr.write(`Installing ${name} into ${cacheDir()} (first run only)\n`);
      removeDir(dir);
      await install(dir);
      fs.writeFileSync(marker, '');
    }
    return dir;
  } finally {
    fs.closeSync(lock);
  }
}
