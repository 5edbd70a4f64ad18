import fs from 'node:fs';
import { run } from '../tools/support/child.js';

/** What a live process has used since it started, over all its threads. Linux only. */
export async function resourceUsage(
  pid: number,
): Promise<{ cpuSeconds: number; peakMegabytes: number }> {
  const stat = fs.readFileSync(`/proc/${pid}/stat`, 'utf8');
  const status = fs.readFileSync(`/proc/${pid}/status`, 'utf8');
  const [userTicks, systemTicks] = stat
    .slice(stat.lastIndexOf(') ') + 2)
    .split(' ')
    .slice(11);
  const ticksPerSecond = Number(await run(['getconf', 'CLK_TCK']));
  return {
    cpuSeconds: (Number(userTicks) + Number(systemTicks)) / ticksPerSecond,
    peakMegabytes: Number(/^VmHWM:\s*(\d+) kB/m.exec(status)?.[1]) / 1024,
  };
}
