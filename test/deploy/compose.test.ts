import fs from 'node:fs';
import { expect, test } from 'vitest';
import { installCompose } from '../../tools/install/deployment-tools.js';
import { run } from '../../tools/support/child.js';
import { projectPath } from '../../tools/support/project.js';

test('the compose file is valid, mounts what exists, and publishes on loopback only', async () => {
  const file = projectPath('compose.yaml');
  const resolved = await run([await installCompose(), '-f', file, 'config', '--format=json']);
  const services = Object.values(JSON.parse(resolved).services);
  const ports = services.flatMap((service) => service.ports);
  expect(ports.map((port) => port.host_ip)).toEqual(['127.0.0.1', '127.0.0.1', '127.0.0.1']);
  const binds = services.flatMap(({ volumes }) => volumes).filter(({ type }) => type === 'bind');
  expect(binds.map(({ source }) => fs.existsSync(source))).toEqual([true, true]);
});
