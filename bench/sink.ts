import fs from 'node:fs';
import { projectPath } from '../tools/support/project.js';
import type { Properties } from '../tools/support/properties.js';

/** What Tailrace would send: JSON without schemas. Each has a key of its own. */
export interface ReadyMessage {
  readonly key: Buffer;
  readonly value: Buffer;
}

export interface SinkServer {
  /** Creates a new, empty topic, and returns the `debezium.sink.*` properties that deliver it. */
  prepare(topic: string): Promise<Properties>;
  /** How many records it holds. Called once, after a run. */
  count(topic: string): Promise<number>;
  stop(): Promise<void>;
}

/** The default export of a file in bench/sinks/. */
export interface SinkBench {
  /** The client library, for the report. */
  readonly client: string;
  /** A backlog that takes this sink a few seconds. */
  readonly records: number;
  start(): Promise<SinkServer>;
  /**
   * Runs in a process of its own, which is ended for it. Connects and puts the messages into the
   * library's form, then returns what is timed: sending them all, and awaiting their confirmation,
   * as fast as the library can while keeping each key in order.
   */
  connect(
    properties: Properties,
    topic: string,
    messages: readonly ReadyMessage[],
  ): Promise<() => Promise<void>>;
}

export function sinkNames(): string[] {
  return fs.readdirSync(projectPath('bench/sinks')).map((file) => file.replace(/\.ts$/, ''));
}

export async function loadSinkBench(name: string): Promise<SinkBench> {
  return ((await import(`./sinks/${name}.js`)) as { default: SinkBench }).default;
}

export function chunks<T>(items: readonly T[], size: number): T[][] {
  const length = Math.ceil(items.length / size);
  return Array.from({ length }, (_, at) => items.slice(at * size, (at + 1) * size));
}

/** Sends each item in turn, with up to `concurrency` under way. */
export async function sendAll<T>(
  items: readonly T[],
  concurrency: number,
  send: (item: T) => Promise<unknown>,
): Promise<void> {
  const waiting = items.values();
  const work = async () => {
    for (const item of waiting) await send(item);
  };
  await Promise.all(Array.from({ length: concurrency }, work));
}
