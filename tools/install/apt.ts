import fs from 'node:fs';
import path from 'node:path';
import { type Command, run } from '../support/child.js';
import { tempDir, removeDir } from '../support/cleanup.js';
import { cached } from './cache.js';
import { Unobtainable, findProgram } from './programs.js';

interface AptRequest {
  /** A Debian release, such as `trixie`. Defaults to the machine's own sources. */
  suite?: string;
  /** Unpacked with all that they depend on, down to the C library. */
  packages: string[];
  /** Unpacked without their dependencies. */
  alone?: string[];
}

/** Unpacks packages into the cache and returns their root. Needs no privileges. */
export function aptPackages(name: string, request: AptRequest): Promise<string> {
  return cached(name, async (root) => {
    if (!findProgram('apt-get')) {
      throw new Unobtainable(
        `${name} comes from Debian's packages, and this machine has no apt-get.`,
      );
    }
    const work = tempDir('apt');
    const archives = path.join(work, 'archives');
    const options = await privateAptOptions(work, name, request.suite);
    const apt = (...args: string[]) => run(['apt-get', ...options, ...args], { cwd: archives });
    await apt('update', '--error-on=any');
    await apt('install', '-y', '--download-only', '--no-install-recommends', ...request.packages);
    if (request.alone) await apt('download', ...request.alone);
    for (const file of fs.readdirSync(archives).filter((entry) => entry.endsWith('.deb'))) {
      await run(['dpkg-deb', '--extract', path.join(archives, file), root]);
    }
    removeDir(work);
    keepLinksInside(root, root);
  });
}

/** Runs an unpacked program on the C library unpacked with it, which may be newer than the host's. */
export function unpackedProgram(root: string, program: string): Command {
  const libraries = ['lib', 'usr/lib']
    .map((dir) => path.join(root, dir))
    .flatMap((dir) => entries(dir, /-linux-gnu/));
  const [loader] = libraries.flatMap((dir) => entries(dir, /^ld-linux.*\.so/));
  if (!loader) throw new Error(`${root} has no dynamic loader. Delete it and run this again.`);
  return [loader, '--library-path', libraries.join(':'), path.join(root, program)];
}

/** Packages link to absolute paths, which have moved under `root`. */
function keepLinksInside(root: string, dir: string): void {
  for (const entry of fs.readdirSync(dir, { withFileTypes: true })) {
    const file = path.join(dir, entry.name);
    if (entry.isDirectory()) keepLinksInside(root, file);
    const target = entry.isSymbolicLink() ? fs.readlinkSync(file) : '';
    if (path.isAbsolute(target)) {
      fs.unlinkSync(file);
      fs.symlinkSync(path.join(root, target), file);
    }
  }
}

function entries(dir: string, pattern: RegExp): string[] {
  const names = fs.existsSync(dir) ? fs.readdirSync(dir) : [];
  return names.filter((name) => pattern.test(name)).map((name) => path.join(dir, name));
}

/** Points apt at state of its own, in which nothing is installed yet. */
async function privateAptOptions(work: string, name: string, suite?: string): Promise<string[]> {
  for (const dir of ['lists', 'archives']) {
    fs.mkdirSync(path.join(work, dir, 'partial'), { recursive: true });
  }
  fs.writeFileSync(path.join(work, 'status'), '');
  const settings = [
    `Dir::State=${work}`,
    `Dir::State::status=${work}/status`,
    `Dir::Cache=${work}`,
  ];
  if (suite) {
    const sources = path.join(work, 'sources.list');
    fs.writeFileSync(sources, `deb ${await debianMirror(name)} ${suite} main\n`);
    settings.push(`Dir::Etc::sourcelist=${sources}`, 'Dir::Etc::sourceparts=-');
  }
  // The machine's hooks would act on its own package cache.
  const hooks = path.join(work, 'no-hooks.conf');
  fs.writeFileSync(hooks, '#clear APT::Update;\n');
  return ['-c', hooks, ...settings.flatMap((setting) => ['-o', setting])];
}

/** The Debian archive that this machine already uses. */
export async function debianMirror(name: string): Promise<string> {
  const format = ['--no-release-info', '--format', '$(REPO_URI)'];
  const uris = (await run(['apt-get', 'indextargets', ...format])).split('\n');
  const mirror = uris.find((uri) => /\/debian(\.list)?\/?$/.test(uri));
  if (!mirror)
    throw new Unobtainable(`${name} comes from Debian, which is not among apt's sources here.`);
  return mirror;
}
