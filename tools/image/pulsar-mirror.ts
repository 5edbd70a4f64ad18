import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import { cached } from '../install/cache.js';
import { condaPackages } from '../install/conda.js';
import { buildPulsarClient } from '../servers/pulsar-install.js';
import { run } from '../support/child.js';
import { LOOPBACK } from '../support/ports.js';

interface PulsarMirror {
  url: string;
  /** The paths that were asked for. */
  requests: string[];
  stop(this: void): void;
}

/**
 * Stands in for Apache's download site, with the addon that the tests build. So the Dockerfile's
 * own steps run where that site cannot be reached, and only the bytes that they fetch differ.
 */
export async function startPulsarMirror(): Promise<PulsarMirror> {
  const archive = await packAddon();
  const requests: string[] = [];
  const server = http.createServer((request, response) => {
    requests.push(request.url!);
    fs.createReadStream(archive).pipe(response);
  });
  await once(server.listen(0, LOOPBACK), 'listening');
  const { port } = server.address() as AddressInfo;
  return { url: `http://${LOOPBACK}:${port}/`, requests, stop: () => server.close() };
}

/** Apache's addon is linked statically; ours takes its libraries along. */
async function packAddon(): Promise<string> {
  const built = await buildPulsarClient();
  const home = await cached(`${path.basename(built)}-archive`, async (dir) => {
    const patchelf = path.join(await condaPackages('patchelf', ['patchelf']), 'bin/patchelf');
    const original = path.join(built, 'node_modules/pulsar-client/lib/binding/pulsar.node');
    const addon = path.join(dir, 'binding/pulsar.node');
    fs.cpSync(original, addon);
    for (const [, library] of (await run(['ldd', original])).matchAll(/=> (.+) \(/g)) {
      if (!library!.startsWith(built)) continue;
      fs.copyFileSync(library!, path.join(dir, 'binding', path.basename(library!)));
    }
    await run([patchelf, '--force-rpath', '--set-rpath', '$ORIGIN', addon]);
    await run(['tar', '--create', '--gzip', '--file=addon.tar.gz', 'binding'], { cwd: dir });
  });
  return path.join(home, 'addon.tar.gz');
}
