import { setTimeout } from 'node:timers/promises';

const FIRST_DELAY_MS = 50;

/** Doubles with each attempt, from 1, with jitter so that many clients do not return at once. */
export function backoffDelay(attempt: number, longestMs: number): number {
  return Math.min(FIRST_DELAY_MS * 2 ** (attempt - 1), longestMs) * (0.5 + Math.random() / 2);
}

/** Ends early, and quietly, when the signal aborts. */
export async function pause(ms: number, signal: AbortSignal): Promise<void> {
  await setTimeout(ms, undefined, { signal }).catch(() => {});
}
