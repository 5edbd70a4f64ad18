import { FatalError, type Message, messageOf, type SendFailure } from '../../src/index.js';

/** The service refused a request for its content, and did not say which message is at fault. */
export class InvalidRequest extends Error {}

export type Part = readonly Message[];

/**
 * Sends the parts of a batch for one destination, a request each, and stops at the first that fails,
 * so that nothing overtakes a message that is retried or that stops capture. An InvalidRequest is
 * halved until it passes or one message is left.
 */
export async function sendParts(
  parts: readonly Part[],
  request: (part: Part) => Promise<readonly SendFailure[]>,
): Promise<readonly SendFailure[]> {
  const waiting = parts.toReversed();
  for (let part; (part = waiting.pop());) {
    let failures: readonly SendFailure[];
    try {
      failures = await request(part);
    } catch (error) {
      if (error instanceof FatalError) throw error;
      const isInvalid = error instanceof InvalidRequest;
      if (isInvalid && part.length > 1) {
        const half = part.length >> 1;
        waiting.push(part.slice(half), part.slice(0, half));
        continue;
      }
      const verdict = isInvalid ? 'rejected' : 'retry';
      failures = [{ verdict, messages: part, reason: messageOf(error) }];
    }
    if (failures.length === 0) continue;
    const messages = waiting.reverse().flat();
    const missing = failures.find(({ verdict }) => verdict === 'no-destination');
    const rest = missing ?? ({ verdict: 'retry', reason: 'they follow a refused record' } as const);
    return [...failures, { ...rest, messages }];
  }
  return [];
}
