import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { run } from '../../tools/support/child.js';
import { projectPath } from '../../tools/support/project.js';

const runtime = JSON.stringify(pathToFileURL(projectPath('build/src/cli/runtime.js')));

/** The young generation's size in MiB, after work that makes V8 want a large one. */
async function youngSize(setUp) {
  const script = `
    import { setImmediate } from 'node:timers/promises';
    import { getHeapSpaceStatistics } from 'node:v8';
    import { tuneRuntime } from ${runtime};
    ${setUp}
    const kept = [];
    for (let i = 0; i < 1e7; i++) {
      kept[i % 60_000] = { i, pair: [i, i] };
      if (i % 10_000 === 0) await setImmediate();
    }
    const young = getHeapSpaceStatistics().find((space) => space.space_name === 'new_space');
    console.log(young.space_size >> 20);`;
  const flags = ['--max-semi-space-size=64', '--no-allocation-site-pretenuring'];
  return Number(await run([process.execPath, ...flags, '--input-type=module', '-e', script]));
}

test('the young generation stays within 32 MiB where V8 would allow more', async () => {
  expect(await youngSize('')).toBeGreaterThan(32);
  expect(await youngSize('tuneRuntime();')).toBeLessThanOrEqual(32);
});
