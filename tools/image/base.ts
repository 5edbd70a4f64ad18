import fs from 'node:fs';
import path from 'node:path';
import { debianMirror } from '../install/apt.js';
import { cached } from '../install/cache.js';
import { condaPackages } from '../install/conda.js';
import { run } from '../support/child.js';
import { removeDir } from '../support/cleanup.js';

/** As in the Dockerfile's default base. */
const SUITE = 'trixie';
const NODE = '24';

/** A root file system like that of Node's slim image, made without a container registry. */
export function baseRoot(): Promise<string> {
  const name = `image-base-${SUITE}-node-${NODE}`;
  return cached(name, async (root) => {
    const node = await condaPackages(`nodejs-${NODE}`, [`nodejs=${NODE}`]);
    await run(['debootstrap', '--variant=minbase', SUITE, root, await debianMirror(name)]);
    await run(['cp', '--archive', `${node}/bin`, `${node}/lib`, path.join(root, 'usr/local')]);
    await run(['chmod', '--recursive', 'go-w', path.join(root, 'usr/local')]);
    // conda wrote the path of its own prefix into these.
    for (const script of ['npm', 'npx']) {
      const file = path.join(root, `usr/local/lib/node_modules/npm/bin/${script}-cli.js`);
      fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replace(/^#!.*/, '#!/usr/bin/env node'));
    }
    for (const dir of ['var/cache/apt', 'var/lib/apt/lists', 'usr/share/doc', 'usr/share/locale']) {
      for (const entry of fs.readdirSync(path.join(root, dir))) {
        removeDir(path.join(root, dir, entry));
      }
    }
  });
}
