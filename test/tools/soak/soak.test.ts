import { expect, onTestFinished, test } from 'vitest';
import { Child } from '../../../tools/support/child.js';
import { projectPath } from '../../../tools/support/project.js';

test('the copy in Kafka is exact after each fault has struck once', async () => {
  const args = ['--sink', 'kafka', '--minutes', '0', '--seed', '1'];
  const soak = new Child([process.execPath, projectPath('build/tools/soak/main.js'), ...args]);
  onTestFinished(() => soak.kill());
  const code = await soak.exited;
  const output = [...soak.lines, soak.stderr].join('\n');
  expect(output).toMatch(/^PASSED kafka.*: 13 faults, [1-9]\d* crashes, [1-9]\d* changes/m);
  expect(output).toMatch(/exited: Cannot save the state/);
  expect(output).toMatch(/, [1-9]\d* backfills/);
  expect(code).toBe(0);
}, 600_000);
