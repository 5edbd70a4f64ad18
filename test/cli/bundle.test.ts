// What joining the modules into a few files could get wrong.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { captureProperties, kafkaProperties, startGateway } from '../../tools/gateway.js';
import { tempDir } from '../../tools/support/cleanup.js';
import { freePort, LOOPBACK } from '../../tools/support/ports.js';
import { projectPath } from '../../tools/support/project.js';

function writeModule(name, source) {
  const file = path.join(tempDir('module'), name);
  fs.writeFileSync(file, source);
  return file;
}

async function packagesLoadedBy(args) {
  const spy = writeModule(
    'spy.cjs',
    "process.on('exit', () => console.error(Object.keys(require.cache).join()))",
  );
  const port = await freePort();
  const properties = {
    ...captureProperties({ port }),
    ...kafkaProperties({ bootstrap: `${LOOPBACK}:${port}` }),
  };
  const gateway = startGateway({ args, properties, nodeArgs: ['--require', spy] });
  await gateway.exited;
  return new Set(gateway.stderr.match(/(?<=node_modules\/)[^/]+/g));
}

test('each command loads only the packages that it needs', async () => {
  const [help, status, check] = await Promise.all(
    [['--help'], ['status'], ['check']].map(packagesLoadedBy),
  );
  expect(help).toEqual(new Set(['commander', 'fastest-levenshtein']));
  expect(status).toContain('pino');
  expect(status).not.toContain('mysql2');
  expect(check).toContain('mysql2');
  for (const name of ['prom-client', 'yaml', 'protobufjs', 'ioredis', '@aws-sdk'])
    expect(check).not.toContain(name);
});

test("the command knows the classes that a user's module imports", async () => {
  const thrower = writeModule(
    'thrower.mjs',
    `import { FatalError } from ${JSON.stringify(projectPath('dist/src/index.js'))};
    process.on('newListener', (event) => event === 'uncaughtException' &&
      process.nextTick(() => { throw new FatalError('A fault.', 'A remedy.'); }));`,
  );
  const gateway = startGateway({ nodeArgs: ['--import', thrower] });
  expect(await gateway.exited).toBe(1);
  expect(gateway.stderr).toBe('A fault. A remedy.\n');
});
