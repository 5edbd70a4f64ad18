import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { captureProperties } from '../../../tools/gateway.js';
import { Child } from '../../../tools/support/child.js';
import { tempDir } from '../../../tools/support/cleanup.js';
import { freePort, LOOPBACK } from '../../../tools/support/ports.js';
import { projectPath } from '../../../tools/support/project.js';
import { writeProperties } from '../../../tools/support/properties.js';
import { sinkProperties } from '../broker-harness.js';

test('selecting the sink in an install without pulsar-client gives the remedy', async () => {
  const home = tempDir('install');
  for (const name of ['dist', 'package.json']) {
    fs.cpSync(projectPath(name), path.join(home, name), { recursive: true });
  }
  fs.mkdirSync(path.join(home, 'node_modules'));
  for (const name of fs.readdirSync(projectPath('node_modules'))) {
    if (name === 'pulsar-client') continue;
    fs.symlinkSync(projectPath(`node_modules/${name}`), path.join(home, 'node_modules', name));
  }
  const port = await freePort();
  const file = writeProperties(path.join(home, 'a.properties'), {
    ...captureProperties({ port }),
    ...sinkProperties('pulsar', { 'client.serviceUrl': `pulsar://${LOOPBACK}:${port}` }),
  });
  const main = path.join(home, 'dist/src/cli/main.js');
  // The test runner's NODE_PATH could lead back to the project's own copy.
  const gateway = new Child([process.execPath, main, '-c', file], {
    cwd: home,
    env: { NODE_PATH: undefined },
  });
  expect(await gateway.exited).toBe(1);
  expect(gateway.stderr).toMatch(/needs the optional package pulsar-client.*npm explore/s);
});
