import fs from 'node:fs';
import type { Profiler } from 'node:inspector';
import path from 'node:path';

const FUNCTIONS_SHOWN = 25;

/** Node's flags that write a CPU profile to `file` when the process exits. */
export function profileArgs(file: string): string[] {
  const { dir, base } = path.parse(file);
  return ['--cpu-prof', `--cpu-prof-dir=${dir}`, `--cpu-prof-name=${base}`];
}

/** The functions with the largest shares of the samples, not counting what they call. */
export function summariseProfile(file: string): string {
  const { nodes } = JSON.parse(fs.readFileSync(file, 'utf8')) as Profiler.Profile;
  const samples = new Map<string, number>();
  let total = 0;
  for (const { callFrame, hitCount = 0 } of nodes) {
    const place = callFrame.url && `${path.basename(callFrame.url)}:${callFrame.lineNumber + 1}`;
    const name = `${callFrame.functionName || '(anonymous)'}  ${place}`.trimEnd();
    samples.set(name, (samples.get(name) ?? 0) + hitCount);
    total += hitCount;
  }
  return [...samples]
    .sort(([, a], [, b]) => b - a)
    .slice(0, FUNCTIONS_SHOWN)
    .map(([name, count]) => `${((100 * count) / total).toFixed(1).padStart(6)}%  ${name}`)
    .join('\n');
}
