import fs from 'node:fs';
import { expect, test } from 'vitest';
import { projectPath } from '../../tools/support/project.js';

const read = (file) => JSON.parse(fs.readFileSync(projectPath(file), 'utf8'));

// An install from a tarball has no lock file, and later releases of the SDK need Node 22.
test('package.json pins every part of the AWS SDK that has a say in the Node version', () => {
  const current = Object.entries(read('package-lock.json').packages).flatMap(
    ([where, { version, engines }]) => {
      const name = where.split('node_modules/').at(-1);
      // Those that still allow Node 14 are of major versions that get no more releases.
      const isCurrent = /^@(aws|aws-sdk|smithy)\//.test(name) && /^>=(18|20)/.test(engines?.node);
      return isCurrent ? `${name}@${version}` : [];
    },
  );
  const pinned = Object.entries(read('package.json').dependencies).map((pin) => pin.join('@'));
  expect(current.length).toBeGreaterThan(0);
  expect(current.filter((part) => !pinned.includes(part))).toEqual([]);
});
