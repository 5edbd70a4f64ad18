import fs from 'node:fs';
import { type Gateway, startGateway } from '../gateway.js';
import { projectPath } from '../support/project.js';
import type { Properties } from '../support/properties.js';
import type { Usage } from './flatness.js';
import { PATIENCE } from './patience.js';

const PROBED = ['--expose-gc', '--import', projectPath('build/tools/soak/heap-probe.js')];
const REQUEST_TIMEOUT_MS = 10_000;

/** One process of the gateway. */
export class Life {
  readonly gateway: Gateway;
  /** Set before the soak itself ends the process. */
  endedBy: 'SIGKILL' | 'SIGTERM' | undefined;
  private url: string | undefined;

  constructor(properties: Properties) {
    this.gateway = startGateway({ properties, nodeArgs: PROBED });
    this.gateway.url().then(
      (url) => (this.url = url),
      // One that ends before it listens is judged by its exit.
      () => {},
    );
  }

  async end(signal: 'SIGKILL' | 'SIGTERM'): Promise<void> {
    this.endedBy = signal;
    this.gateway.signal(signal);
    await this.gateway.until('it to exit', () => !this.gateway.running, PATIENCE);
  }

  /** Undefined if it does not answer. */
  async request(path: string, init?: RequestInit) {
    if (!this.url) return undefined;
    try {
      const signal = AbortSignal.timeout(REQUEST_TIMEOUT_MS);
      // A connection that is kept alive would count among its handles.
      const headers = { connection: 'close' };
      const reply = await fetch(this.url + path, { ...init, headers, signal });
      return { status: reply.status, text: await reply.text() };
    } catch {
      return undefined;
    }
  }

  /** Gives the first series of a metric whose labels hold a text; NaN if there is none. */
  async metrics(): Promise<(name: string, label?: string) => number> {
    const lines = (await this.request('/metrics'))?.text.split('\n') ?? [];
    return (name, label = '') => {
      const series = lines.find((at) => at.startsWith(`tailrace_${name}{`) && at.includes(label));
      return Number(series?.split(' ').at(-1));
    };
  }

  async measure(): Promise<Usage> {
    const { gateway } = this;
    const status = fs.readFileSync(`/proc/${gateway.pid}/status`, 'utf8');
    const handles = fs.readdirSync(`/proc/${gateway.pid}/fd`).length;
    gateway.signal('SIGUSR2');
    const sizes = await gateway.until('the size of its heap', () => gateway.lines.pop());
    const [retainedMb = NaN, youngMb = NaN] = sizes.split(' ').map((at) => Number(at) / 2 ** 20);
    return {
      residentMb: Number(/VmRSS:\s+(\d+)/.exec(status)?.[1]) / 1024,
      peakMb: Number(/VmHWM:\s+(\d+)/.exec(status)?.[1]) / 1024,
      youngMb,
      retainedMb,
      handles,
    };
  }
}
