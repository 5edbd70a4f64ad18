import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { FileStore } from '../../src/state/file-store.js';
import { tempDir } from '../../tools/support/cleanup.js';
import { projectPath } from '../../tools/support/project.js';
import { until } from '../../tools/support/until.js';

const built = JSON.stringify(pathToFileURL(projectPath('build/src/state/file-store.js')));

/** Saves 1, 2, 3… with new schemas on each odd number, and prints each number once it is saved. */
function startWriter(options, { prelude = '', saves = Infinity } = {}) {
  const script = `
    import fs from 'node:fs';
    import { syncBuiltinESMExports } from 'node:module';
    const { FileStore } = await import(${built});
    const store = new FileStore(${JSON.stringify(options)});
    await store.acquire();
    ${prelude}
    let schemas;
    for (let position = 1; position <= ${saves}; position++) {
      if (position % 2) schemas = { since: position, padding: 'x'.repeat(100_000) };
      await store.save({ position, schemas });
      fs.writeSync(1, position + '\\n');
    }`;
  const child = spawn(process.execPath, ['--input-type=module', '-e', script], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  const writer = { child, confirmed: 0, closed: once(child, 'close') };
  child.stdout.on('data', (chunk) => {
    writer.confirmed = Number(String(chunk).trim().split('\n').at(-1));
  });
  return writer;
}

/** The process kills itself after the given number of changes to files, a write being left torn. */
const killAtStep = (step) => `
  let left = ${step};
  const count = () => { if (--left === 0) process.kill(process.pid, 'SIGKILL'); };
  const { open, rename } = fs.promises;
  fs.promises.rename = async (...args) => { await rename(...args); count(); };
  fs.promises.open = async (...args) => {
    const file = await open(...args);
    file.writeFile = async (text) => {
      await file.write(text.slice(0, text.length >> 1));
      count();
      await file.write(text.slice(text.length >> 1));
    };
    return file;
  };
  syncBuiltinESMExports();`;

const newOptions = () => ({ pipeline: 't', offsetFile: path.join(tempDir('state'), 'o') });

function expectWhole({ position, schemas }) {
  expect(schemas.since).toBe(position % 2 ? position : position - 1);
}

async function expectRecovery(options, confirmed) {
  const store = new FileStore(options);
  await store.acquire();
  const loaded = await store.load();
  expect([confirmed, confirmed + 1]).toContain(loaded?.position ?? 0);
  if (loaded) expectWhole(loaded);
  await store.save(loaded ?? { position: 1, schemas: {} });
  await store.close();
  // The checkpoint, its schemas and the lock: nothing that the crash left behind.
  expect(fs.readdirSync(path.dirname(options.offsetFile))).toHaveLength(3);
}

// Three saves take twelve steps: a first one, one of the position alone, one with new schemas.
test.each(Array.from({ length: 12 }, (_, index) => index + 1))(
  'SIGKILL at step %i of saving leaves the old checkpoint or the new one',
  async (step) => {
    const options = newOptions();
    const writer = startWriter(options, { prelude: killAtStep(step), saves: 3 });
    expect(await writer.closed).toEqual([null, 'SIGKILL']);
    await expectRecovery(options, writer.confirmed);
  },
);

test('a live writer keeps out a second one but not readers, and SIGKILL frees its lock', async () => {
  const options = newOptions();
  const writer = startWriter(options);
  await until('the first save', () => writer.confirmed > 0);
  await expect(new FileStore(options).acquire()).rejects.toThrow(
    `Another Tailrace (process ${writer.child.pid} `,
  );
  while (writer.confirmed < 60 && writer.child.exitCode === null) {
    expectWhole(await new FileStore(options).load());
  }
  writer.child.kill('SIGKILL');
  expect(await writer.closed).toEqual([null, 'SIGKILL']);
  await expectRecovery(options, writer.confirmed);
});
