import type { Command } from '../support/child.js';
import { aptPackages, unpackedProgram } from './apt.js';
import { findProgram } from './programs.js';

/** Prometheus's checker of rules and metrics: the one on the PATH, or else Debian's. */
export async function installPromtool(): Promise<Command> {
  const installed = findProgram('promtool');
  if (installed) return [installed];
  const root = await aptPackages('promtool-2.53', { suite: 'trixie', packages: ['promtool'] });
  return unpackedProgram(root, 'usr/bin/promtool');
}
