import fs from 'node:fs';
import path from 'node:path';
import { aptPackages, unpackedProgram } from '../install/apt.js';
import { Child } from '../support/child.js';
import { removeDir, tempDir } from '../support/cleanup.js';
import { LOOPBACK, freePort } from '../support/ports.js';
import { type PemFiles, writePemFiles } from './pem-files.js';

interface Nats extends PemFiles {
  port: number;
  kill(this: void): Promise<void>;
  /** Crashes it if it still runs, and starts it on the same port and data. */
  restart(this: void): Promise<void>;
  stop(this: void): Promise<void>;
}

export function installNats(): Promise<string> {
  return aptPackages('nats-2.10', { suite: 'trixie', packages: ['libc6'], alone: ['nats-server'] });
}

/** One server with JetStream. `configure` gives more settings, in the form of its file. */
export async function startNats(configure: (pem: PemFiles) => object = () => ({})): Promise<Nats> {
  const program = unpackedProgram(await installNats(), 'usr/sbin/nats-server');
  const dir = tempDir('nats');
  const port = await freePort();
  const pem = await writePemFiles(dir);
  const config = path.join(dir, 'nats.conf');
  const settings = { listen: `${LOOPBACK}:${port}`, jetstream: { store_dir: dir } };
  fs.writeFileSync(config, JSON.stringify({ ...settings, ...configure(pem) }, null, 2));

  let server: Child;
  const kill = async () => {
    await server.kill('SIGKILL');
  };
  const boot = async () => {
    server = new Child([...program, '--config', config], { name: 'NATS' });
    await server.until('it to start', () => server.stderr.includes('Server is ready'));
  };
  await boot();
  return {
    ...pem,
    port,
    kill,
    async restart() {
      await kill();
      await boot();
    },
    async stop() {
      await kill();
      removeDir(dir);
    },
  };
}
