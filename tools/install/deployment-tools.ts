import path from 'node:path';
import { condaPackages } from './conda.js';

/** Each returns the path of its program. */
export async function installHelm(): Promise<string> {
  return path.join(await condaPackages('helm-4.2', ['kubernetes-helm=4.2']), 'bin/helm');
}

export async function installCompose(): Promise<string> {
  const prefix = await condaPackages('docker-compose-5', ['docker-compose=5']);
  return path.join(prefix, 'bin/docker-compose');
}
