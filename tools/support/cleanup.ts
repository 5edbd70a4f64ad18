import { spawn } from 'node:child_process';
import fs from 'node:fs';
import type net from 'node:net';
import os from 'node:os';
import path from 'node:path';

// A killed process runs no exit handler, so a shell outlives it: it remembers the last list of
// process groups that it was sent, and cleans up when its input closes.
const REAPER = `
while read -r line; do groups=$line; done
for group in $groups; do kill -9 "-$group"; done
rm -rf "$1" || { sleep 1; rm -rf "$1"; }`;

const groups = new Set<number>();
let session: { scratch: string; reaper: net.Socket } | undefined;

function currentSession(): NonNullable<typeof session> {
  if (session) return session;
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'tailrace-'));
  const shell = spawn('sh', ['-c', REAPER, 'tailrace-reaper', scratch], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  const reaper = shell.stdin as net.Socket;
  shell.unref();
  reaper.unref();
  process.on('exit', () => {
    for (const group of groups) signalGroup(group, 'SIGKILL');
    reaper.write('\n');
    removeDir(scratch);
  });
  return (session = { scratch, reaper });
}

/** A new empty directory that is removed when this process ends, however it ends. */
export function tempDir(name = 'dir'): string {
  return fs.mkdtempSync(path.join(currentSession().scratch, `${name}-`));
}

export function removeDir(dir: string): void {
  fs.rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
}

/** Kills the process group when this process ends, unless the returned function is called first. */
export function killOnExit(group: number): () => void {
  const tellReaper = () => currentSession().reaper.write(`${[...groups].join(' ')}\n`);
  groups.add(group);
  tellReaper();
  return () => {
    groups.delete(group);
    tellReaper();
  };
}

export function signalGroup(group: number, signal: NodeJS.Signals): void {
  try {
    process.kill(-group, signal);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
  }
}
