import { hash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { cached } from '../install/cache.js';
import { condaPackages } from '../install/conda.js';
import { findProgram } from '../install/programs.js';
import { Child, run } from '../support/child.js';
import { projectPath } from '../support/project.js';

export const PUBSUB_PROJECT = 'tailrace-test';
const PSTEST_VERSION = '2.9.0';
/** From this release on, Go fetches whichever newer one a module needs. */
const OLDEST_GO_MINOR = 21;

interface PubsubFault {
  /** A gRPC status. */
  code: number;
  /** Fails every nth request, */
  every?: number;
  /** this many times in all, */
  times?: number;
  /** if a message's data holds this text. */
  containing?: string;
}

interface PubsubCounts {
  requests: number;
  compressed: number;
  refused: number;
  stored: number;
}

type Announcement = [plain: string, secure: string, control: string, certificate: string];

interface StoredMessage {
  key: string;
  data: string | null;
  attributes: Record<string, string> | null;
}

async function findOrInstallGo(): Promise<string> {
  const own = findProgram('go');
  const minor = own && /go1\.(\d+)/.exec(await run([own, 'version']))?.[1];
  if (own && Number(minor) >= OLDEST_GO_MINOR) return own;
  return path.join(await condaPackages('go-1.26', ['go-nocgo=1.26']), 'bin/go');
}

/** Builds the emulator, and returns the program. */
export async function installPubsub(): Promise<string> {
  const source = projectPath('tools/servers/pubsub');
  const files = fs.readdirSync(source).map((file) => fs.readFileSync(path.join(source, file)));
  const name = `pstest-${PSTEST_VERSION}-${hash('sha256', Buffer.concat(files)).slice(0, 12)}`;
  const installed = await cached(name, async (cwd) => {
    fs.cpSync(source, cwd, { recursive: true });
    const go = await findOrInstallGo();
    const options = { cwd, env: { CGO_ENABLED: '0', GOFLAGS: '-mod=mod -buildvcs=false' } };
    await run([go, 'mod', 'init', 'emulator'], options);
    await run([go, 'get', `cloud.google.com/go/pubsub/v2@v${PSTEST_VERSION}`], options);
    // Debugging information is a good part of the compiler's work.
    await run([go, 'build', '-gcflags=all=-dwarf=false', '-ldflags=-w'], options);
  });
  return path.join(installed, 'emulator');
}

export async function startPubsub() {
  const child = new Child([await installPubsub()]);
  const line = await child.until('its addresses', () => child.lines[0]);
  const [address, secureAddress, control, certificate] = JSON.parse(line) as Announcement;

  async function ask<T>(action: string, topic = '', body?: unknown): Promise<T> {
    const query = new URLSearchParams({ topic: `projects/${PUBSUB_PROJECT}/topics/${topic}` });
    const url = `http://${control}/${action}?${query.toString()}`;
    const reply = await fetch(url, { method: 'POST', body: JSON.stringify(body) });
    return (await reply.json()) as T;
  }

  return {
    address,
    port: Number(address.split(':')[1]),
    /** Has TLS, and wants a token of the service account `tailrace@…`. */
    secureAddress,
    certificate,
    pid: () => child.pid!,
    createTopic: (topic: string) => ask<unknown>('create', topic),
    fail: (topic: string, fault: PubsubFault) =>
      ask<unknown>('fail', topic, { every: 1, times: 2 ** 30, ...fault }),
    counts: (topic: string) => ask<PubsubCounts>('counts', topic),
    /** In the order in which they were stored. */
    messages: async (topic: string) =>
      (await ask<StoredMessage[]>('messages', topic)).map(({ key, data, attributes }) => ({
        key,
        value: Buffer.from(data ?? '', 'base64'),
        headers: attributes ?? {},
      })),
    /** Drops the listener and every call. The messages stay, since pstest has only its memory. */
    crash: () => ask<unknown>('crash'),
    stop: () => child.kill('SIGKILL').then(() => {}),
  };
}
