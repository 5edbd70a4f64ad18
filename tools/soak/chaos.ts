import { setTimeout as sleep } from 'node:timers/promises';
import type { Databases } from './databases.js';
import type { Fault } from './faults.js';
import type { Usage } from './flatness.js';
import type { Gateways } from './gateways.js';
import type { Life } from './life.js';
import type { Logbook } from './logbook.js';
import { Random } from './random.js';

const STEADY_SHARE = 0.6;
const SHORTEST_FAULT_MS = 200;

/** Strikes one fault after another, and waits for the gateway to recover from each. */
export class Chaos {
  struck = 0;
  /** Taken after each fault of the steady stretch. */
  readonly usage = new Map<Life, Usage[]>();
  private readonly longestFaultMs: number;

  constructor(
    private readonly plan: { seed: number; minutes: number },
    private readonly databases: Databases,
    private readonly gateways: Gateways,
    private readonly logbook: Logbook,
  ) {
    this.longestFaultMs = Math.min(Math.max(plan.minutes * 2000, 600), 20_000);
  }

  /** Each fault strikes at least once, however short the run. */
  async run(faults: Fault[]): Promise<void> {
    const ms = this.plan.minutes * 60_000;
    const fatal = faults.filter(({ endsGateway }) => endsGateway);
    const survivable = faults.filter(({ endsGateway }) => !endsGateway);
    let leader = await this.gateways.untilRecovered();

    const wild = new Random(this.plan.seed, 'wild');
    for (const fault of deal(wild, fatal, faults, ms * (1 - STEADY_SHARE))) {
      const withKill = fault.explainsAtStart !== undefined && wild.between(1, 3) === 1;
      leader = await this.strike(fault, leader, wild, withKill);
    }

    this.logbook.note('From here on, the gateway is left alive');
    const steady = new Random(this.plan.seed, 'steady');
    for (const fault of deal(steady, survivable, survivable, ms * STEADY_SHARE)) {
      leader = await this.strike(fault, leader, steady, false);
      const usage = await leader.measure();
      this.usage.set(leader, [...(this.usage.get(leader) ?? []), usage]);
      const { residentMb, youngMb, retainedMb, handles } = usage;
      this.logbook.note(
        `  ${residentMb.toFixed()} MB resident (${youngMb.toFixed()} young), ${retainedMb.toFixed(1)} MB retained, ${handles} handles`,
      );
    }
  }

  private async strike(fault: Fault, leader: Life, random: Random, withKill: boolean) {
    const { gateways, longestFaultMs } = this;
    await sleep(random.between(0, longestFaultMs / 3));
    // Short faults and long ones take different paths: the long outlast the gateway's timeouts.
    const ms = Math.round(SHORTEST_FAULT_MS + random.fraction() ** 2 * longestFaultMs);
    this.logbook.note(`${fault.name} (${ms} ms)${withKill ? ', and kill the gateway' : ''}`);
    const excuses = [fault.explains, withKill ? fault.explainsAtStart : undefined];
    gateways.excuses = excuses.filter((excuse) => excuse !== undefined);
    await Promise.all([
      fault.strike(leader, ms),
      withKill && sleep(ms / 2).then(() => leader.end('SIGKILL')),
    ]);
    this.struck++;
    await this.databases.untilReplicated();
    const next = await gateways.untilRecovered();
    gateways.excuses = [];
    return next;
  }
}

/** All of `first`, and then shuffled rounds of `rest` until the time is up. */
function* deal(random: Random, first: Fault[], rest: Fault[], ms: number): Generator<Fault> {
  const deadline = performance.now() + ms;
  yield* random.shuffled(first);
  for (;;) {
    for (const fault of random.shuffled(rest)) {
      if (performance.now() >= deadline) return;
      yield fault;
    }
  }
}
