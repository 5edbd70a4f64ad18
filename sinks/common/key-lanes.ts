import type { Message } from '../../src/index.js';

/** Spreads keys over `count` lanes. Records without a key share one. */
export function keyLane(message: Message, count: number): number {
  return message.withKey(hashOf) % count;
}

export function textLane(text: string, count: number): number {
  const bytes = Buffer.from(text);
  return hashOf(bytes, 0, bytes.length) % count;
}

/** FNV-1a, less its low bits, which mix poorly. */
function hashOf(bytes: Buffer, start: number, end: number): number {
  let hash = 0x811c9dc5;
  for (let at = start; at < end; at++) hash = Math.imul(hash ^ bytes[at]!, 0x01000193);
  return hash >>> 8;
}
