// How commands find the gateway of their pipeline with no set-up. Whoever can enter the directory
// is the gateway's own user, and could read its properties anyway.
import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { lstat, mkdir, readdir, rm } from 'node:fs/promises';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { messageOf } from '../../errors.js';

/** On macOS; Linux allows four more. A longer path is cut short without an error. */
const LONGEST_PATH = 103;
/** A socket that has just been made refuses connections for a moment, like a dead process's. */
const SETTLED_MS = 10_000;

/** Answers with a `GatewayRole`, on the socket only. */
export const ROLE_PATH = '/role';

export interface GatewayRole {
  readonly pid: number;
  readonly isLeader: boolean;
}

export interface PipelineIdentity {
  readonly pipeline: string;
  readonly stateLocation: string;
}

/** Each process has a socket of its own, since a leader and its standby may share a machine. */
export async function newSocketPath(identity: PipelineIdentity): Promise<string> {
  const name = `${stemOf(identity)}${randomBytes(4).toString('hex')}`;
  const problems: string[] = [];
  for (const directory of directories()) {
    try {
      const path = join(directory, name);
      if (Buffer.byteLength(path) > LONGEST_PATH) throw new Error(`${directory} is too long`);
      await mkdir(directory, { mode: 0o700, recursive: true });
      if (await isPrivate(directory)) return path;
      problems.push(`${directory} is not a directory of this user's alone`);
    } catch (error) {
      problems.push(messageOf(error));
    }
  }
  throw new Error(problems.join('; '));
}

/** Those of dead processes too. */
export async function findSockets(identity: PipelineIdentity): Promise<string[]> {
  const stem = stemOf(identity);
  const found = directories().map(async (directory) => {
    const names = (await isPrivate(directory)) ? await readdir(directory) : [];
    return names.filter((name) => name.startsWith(stem)).map((name) => join(directory, name));
  });
  return (await Promise.all(found)).flat();
}

export async function removeDeadSockets(identity: PipelineIdentity): Promise<void> {
  const removals = (await findSockets(identity)).map(async (path) => {
    if (Date.now() - (await lstat(path)).mtimeMs < SETTLED_MS) return;
    const socket = connect(path);
    await once(socket, 'connect').catch((error) => (isDead(error) ? rm(path) : undefined));
    socket.destroy();
  });
  await Promise.allSettled(removals);
}

export function isDead(error: unknown): boolean {
  const { code } = error as NodeJS.ErrnoException;
  return code === 'ECONNREFUSED' || code === 'ENOENT';
}

function stemOf({ pipeline, stateLocation }: PipelineIdentity): string {
  const hash = createHash('sha256').update(`${pipeline}\n${stateLocation}`).digest('hex');
  return `${hash.slice(0, 16)}-`;
}

/** A service's TMPDIR may not be a shell's, and /dev/shm stays writable under a read-only root. */
function directories(): string[] {
  const parents = new Set([resolve(tmpdir()), '/tmp', '/dev/shm']);
  return [...parents].map((parent) => join(parent, `tailrace-${process.getuid?.()}`));
}

async function isPrivate(directory: string): Promise<boolean> {
  const found = await lstat(directory).catch(() => undefined);
  return !!found?.isDirectory() && found.uid === process.getuid?.() && (found.mode & 0o077) === 0;
}
