import fs from 'node:fs';
import path from 'node:path';
import { findProgram } from '../install/programs.js';
import { Child, type Command, NO_CLOUD_METADATA, run } from '../support/child.js';
import { tempDir } from '../support/cleanup.js';
import { projectPath } from '../support/project.js';
import { baseRoot } from './base.js';

interface ImageConfig {
  User: string;
  Env: string[];
  Entrypoint: string[];
  Cmd: string[];
  Healthcheck: { Test: string[] };
  Volumes: Record<string, unknown>;
}

interface RunOptions {
  /**
   * Directories of this machine, by their path in the container. At a path that the image declares
   * a volume, Buildah 1.28 may mount the container's own instead, which lasts from run to run.
   */
  volumes?: Record<string, string>;
  env?: Record<string, string>;
  user?: string;
}

/** A container of the image. It shares this machine's network. */
interface Container {
  config: ImageConfig;
  /** Its root file system. */
  root: string;
  start(this: void, command: readonly string[], options?: RunOptions): Child;
}

/** Builds the project's Dockerfile, with no container engine and no registry. */
export async function buildImage(buildArgs: Record<string, string>): Promise<Container> {
  if (process.getuid?.() !== 0 || !findProgram('buildah') || !findProgram('debootstrap')) {
    throw new Error('Building the image needs root, buildah and debootstrap.');
  }
  const storage = tempDir('buildah');
  // In namespaces of its own, so that no process or mount of a container outlives the command.
  const buildah: Command = [
    'unshare',
    '--pid',
    '--mount-proc',
    '--kill-child',
    'buildah',
    '--storage-driver=vfs',
    `--root=${storage}/root`,
    `--runroot=${storage}/run`,
  ];
  const env = { BUILDAH_ISOLATION: 'chroot', BUILDAH_FORMAT: 'docker', TMPDIR: storage };
  const call = (...args: string[]) => run([...buildah, ...args], { env });

  const base = await call('from', 'scratch');
  await run(['cp', '--archive', `${await baseRoot()}/.`, await call('mount', base)]);
  await call('config', '--env=PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin', base);
  // conda's OpenSSL would look in its prefix on this machine, which the image's user cannot enter.
  await call('config', '--env=OPENSSL_CONF=/dev/null', base);
  // npm must find and trust the registry that it uses on this machine.
  const registry = await run(['npm', 'config', 'get', 'registry']);
  await call('config', `--env=npm_config_registry=${registry}`, base);
  if (process.env.NODE_EXTRA_CA_CERTS) {
    const file = '/etc/extra-ca.pem';
    fs.copyFileSync(process.env.NODE_EXTRA_CA_CERTS, path.join(await call('mount', base), file));
    await call('config', `--env=NODE_EXTRA_CA_CERTS=${file}`, base);
  }
  await call('commit', '--quiet', '--rm', base, 'localhost/base');

  const args = flags('build-arg', { BASE_IMAGE: 'localhost/base', ...buildArgs });
  await call('build', '--pull-never', ...args, '--tag=localhost/tailrace', projectPath());
  const container = await call('from', '--pull-never', 'localhost/tailrace');
  return {
    config: JSON.parse(await call('inspect', '--type=image', 'localhost/tailrace')).Docker.config,
    root: await call('mount', container),
    start(command, { volumes = {}, env: variables, user } = {}) {
      const options = [
        ...Object.entries(volumes).map(([inside, outside]) => `--volume=${outside}:${inside}`),
        ...flags('env', { ...NO_CLOUD_METADATA, ...variables }),
        ...(user ? [`--user=${user}`] : []),
      ];
      return new Child([...buildah, 'run', ...options, container, '--', ...command], { env });
    },
  };
}

/** The id of the container's first process, to which an engine sends its signals. */
export function entryProcess({ pid }: Child, program: string): number {
  const family = [pid!];
  for (const member of family) {
    if (fs.readFileSync(`/proc/${member}/comm`, 'utf8').trim() === program) return member;
    for (const thread of fs.readdirSync(`/proc/${member}/task`)) {
      const children = fs.readFileSync(`/proc/${member}/task/${thread}/children`, 'utf8');
      family.push(...(children.match(/\d+/g) ?? []).map(Number));
    }
  }
  throw new Error(`The container runs no ${program}.`);
}

function flags(name: string, values: Record<string, string>): string[] {
  return Object.entries(values).map(([key, value]) => `--${name}=${key}=${value}`);
}
