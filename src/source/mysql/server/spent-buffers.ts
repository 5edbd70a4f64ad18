// A socket reads into new buffers outside the heap. Large rows make few objects, so V8 sees no
// reason to collect until tens of megabytes are dead, and then it collects the whole heap.
import { getHeapStatistics, setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

const LOOK_EVERY_BYTES = 1 << 20;
const MOST_SPENT_BYTES = 6 << 20;

type Collect = (options: { type: 'minor' }) => void;

let collect: Collect | undefined;
let bytesSinceLook = 0;
/** The least that buffers have taken since we last collected. */
let leastBytes = Infinity;

/** Collects the young generation, which takes about a millisecond, if V8 has not done so in time. */
export function noteBytesRead(count: number): void {
  if ((bytesSinceLook += count) < LOOK_EVERY_BYTES) return;
  bytesSinceLook = 0;
  const bytes = getHeapStatistics().external_memory;
  leastBytes = Math.min(leastBytes, bytes);
  if (bytes - leastBytes < MOST_SPENT_BYTES) return;
  leastBytes = Infinity;
  (collect ??= exposeCollector())({ type: 'minor' });
}

function exposeCollector(): Collect {
  setFlagsFromString('--expose-gc');
  const exposed = runInNewContext('gc') as Collect;
  // Scripts in transforms get contexts too.
  setFlagsFromString('--no-expose-gc');
  return exposed;
}
