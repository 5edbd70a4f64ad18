import { setTimeout as sleep } from 'node:timers/promises';
import type { TcpProxy } from '../../servers/proxy.js';
import type { Properties } from '../../support/properties.js';

/** What the soak needs to know of a sink and its server. */
export interface Broker {
  /** The gateway's way to the server. */
  readonly proxy: TcpProxy;
  /** They wait out any outage, and give up on a single request soon. */
  readonly properties: Properties;
  readonly retriesRepeat: boolean;
  /** Absent if the sink makes its own. */
  createTopic?(topic: string): Promise<unknown>;
  /** Kills the server, and later starts it on the same data. */
  crash(downMs: number): Promise<void>;
  /** Absent if the server is not a process of its own. */
  readonly pid?: () => number;
  /** Gives all of a topic, each key's messages in order. A tombstone's value is empty. */
  read(topic: string, take: (key: string, value: string) => void): Promise<void>;
}

/** An emulator's data is in memory, so only its listener goes, and the proxy plays the outage. */
export function emulatedCrash(
  emulator: { crash(): Promise<unknown> },
  proxy: TcpProxy,
): Broker['crash'] {
  return async (downMs) => {
    await emulator.crash();
    proxy.cut({ refuse: true });
    await sleep(downMs);
    proxy.resume();
  };
}
