// A socket reads into new buffers outside the heap. Large rows make few objects, so V8 sees no
// reason to collect until tens of megabytes are dead, and then it collects the whole heap.
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

const COLLECT_EVERY_BYTES = 6 << 20;

type Collect = (options: { type: 'minor' }) => void;

let collect: Collect | undefined;
let uncollectedBytes = 0;

/** Now and then collects the young generation, which takes about a millisecond. */
export function noteBytesRead(count: number): void {
  if ((uncollectedBytes += count) < COLLECT_EVERY_BYTES) return;
  uncollectedBytes = 0;
  (collect ??= exposeCollector())({ type: 'minor' });
}

function exposeCollector(): Collect {
  setFlagsFromString('--expose-gc');
  const exposed = runInNewContext('gc') as Collect;
  // Scripts in transforms get contexts too.
  setFlagsFromString('--no-expose-gc');
  return exposed;
}
