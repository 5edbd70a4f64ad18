import fs from 'node:fs';
import path from 'node:path';
import { Child, run } from '../support/child.js';
import { tempDir } from '../support/cleanup.js';

const SIZE = 1 << 20;
const MOUNT = `mount -t tmpfs -o size=${SIZE} tmpfs "$0" && echo mounted && exec sleep infinity`;

export interface StateDisk {
  readonly kind: string;
  readonly dir: string;
  /** Makes the writes of this process fail, and returns what undoes that. */
  fill(pid: number): Promise<() => void>;
}

/** A small disk of our own; or, where the kernel allows no namespace, a limit on file size. */
export async function createStateDisk(): Promise<StateDisk> {
  const dir = tempDir('state');
  const holder = new Child(['unshare', '--map-root-user', '--mount', 'sh', '-c', MOUNT, dir]);
  const isMounted = await holder.until('a mount', () => holder.lines[0]).catch(() => false);
  // Only its holder's namespace has the mount, and /proc leads there.
  return isMounted ? smallDisk(`/proc/${holder.pid}/root${dir}`) : sizeLimit(dir);
}

function smallDisk(dir: string): StateDisk {
  const ballast = path.join(dir, 'ballast');
  return {
    kind: `a tmpfs of ${SIZE >> 20} MiB`,
    dir,
    async fill() {
      await fs.promises.writeFile(ballast, Buffer.alloc(SIZE)).catch((error: unknown) => {
        if ((error as NodeJS.ErrnoException).code !== 'ENOSPC') throw error;
      });
      return () => fs.rmSync(ballast);
    },
  };
}

export function sizeLimit(dir: string): StateDisk {
  return {
    kind: 'a directory, with a limit on file size for a full disk',
    dir,
    async fill(pid) {
      await run(['prlimit', `--pid=${pid}`, '--fsize=0']);
      // The limit ends with the process.
      return () => {};
    },
  };
}
