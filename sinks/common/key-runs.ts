import type { Message } from '../../src/index.js';

const asLatin1 = (bytes: Buffer, start: number, end: number) =>
  bytes.toString('latin1', start, end);

/** A set of topics' keys. A null key is never in it. */
export class KeySet {
  private readonly byTopic = new Map<string, Set<string>>();

  has(message: Message): boolean {
    const keys = message.keySize < 0 ? undefined : this.byTopic.get(message.topic);
    return keys?.has(message.withKey(asLatin1)) ?? false;
  }

  /** Returns false if the key was there already. */
  add(message: Message): boolean {
    if (message.keySize < 0) return true;
    let keys = this.byTopic.get(message.topic);
    if (!keys) this.byTopic.set(message.topic, (keys = new Set()));
    const { size } = keys;
    return keys.add(message.withKey(asLatin1)).size > size;
  }
}

/**
 * Where the run from `start` that repeats no key ends. Unlike `SinkLimits.distinctKeys`, sending
 * run by run keeps the order between keys, which the readers of a single queue rely on.
 */
export function endOfKeyRun(messages: readonly Message[], start: number): number {
  const keys = new KeySet();
  let end = start;
  while (end < messages.length && keys.add(messages[end]!)) end++;
  return end;
}
