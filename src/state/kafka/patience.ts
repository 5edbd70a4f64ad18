import { backoffDelay, pause } from '../../backoff.js';
import { unlessAborted } from '../../engine/abort.js';
import { FatalError, reasonOf } from '../../errors.js';
import type { Logger } from '../../monitor/logger.js';
import type { Retry } from './state-log.js';

const LONGEST_BACKOFF_MS = 1000;
const ATTEMPTS_PER_WARNING = 10;

/** Waits through an outage for as long as the sink would for a record; with 0, for ever. */
export function patiently(
  location: string,
  timeoutMs: number,
  closed: AbortSignal,
  log: Logger,
): Retry {
  return async (step) => {
    const deadline = timeoutMs > 0 ? performance.now() + timeoutMs : Infinity;
    for (let attempt = 1; !closed.aborted; attempt++) {
      try {
        return await unlessAborted(step(), closed);
      } catch (cause) {
        if (closed.aborted) break;
        if (cause instanceof FatalError) throw cause;
        const problem = `Cannot reach the position in ${location}`;
        if (performance.now() > deadline) {
          throw new FatalError(
            `${problem} within ${timeoutMs} ms: ${reasonOf(cause)}.`,
            'Nothing is lost or repeated: restore Kafka and start again, or raise debezium.sink.kafka.wait.message.delivery.timeout.ms.',
            { cause },
          );
        }
        // One failure is usually an idle connection that was closed.
        if (attempt % ATTEMPTS_PER_WARNING === 2) {
          log.warn(`${problem}; trying again: ${reasonOf(cause)}.`, { attempt });
        }
        await pause(backoffDelay(attempt, LONGEST_BACKOFF_MS), closed);
      }
    }
    throw new FatalError(
      `Stopped before the position could be committed to ${location}.`,
      'Nothing is lost or repeated: the next start carries on from the last commit.',
    );
  };
}
