// V8's defaults suit a program whose data lasts. Ours is dead within milliseconds.
import { PerformanceObserver } from 'node:perf_hooks';
import { getHeapSpaceStatistics, setFlagsFromString, type HeapSpaceInfo } from 'node:v8';

/** What waits for a sink ends up in the old generation. This much of it may gather there. */
const GARBAGE_BYTES = 16 << 20;
/** As a share of what is alive. V8 would allow 300; with less, marking would cost too much. */
const LEAST_PERCENT = 25;
const MOST_PERCENT = 100;
/** Node 20's own limit. Node 24 would take four times this. */
const YOUNG_BYTES = 32 << 20;

const afterFullCollection = new FinalizationRegistry<void>(boundGrowth);

/** Call it late: once a flag has changed, Node compiles its own modules instead of using its cache. */
export function tuneRuntime(): void {
  // Code that built lasting things at the start would put every later record in the old generation.
  setFlagsFromString('--no-allocation-site-pretenuring');
  // A value passes through many small functions, of which V8 would join too few.
  setFlagsFromString('--max-inlined-bytecode-size-cumulative=2500');
  boundGrowth();
  boundYoungGeneration();
}

function boundGrowth(): void {
  const percent = Math.round((100 * GARBAGE_BYTES) / spaceNamed('old_space').space_used_size);
  const bounded = Math.min(Math.max(percent, LEAST_PERCENT), MOST_PERCENT);
  setFlagsFromString(`--heap-growing-percent=${bounded}`);
  afterFullCollection.register({}, undefined);
}

/** Its limit is fixed at launch, but its growth is not. It shrinks when idle, and may then regrow. */
function boundYoungGeneration(): void {
  let factor = 2;
  new PerformanceObserver(() => {
    const wanted = spaceNamed('new_space').space_size < YOUNG_BYTES ? 2 : 1;
    if (wanted !== factor) setFlagsFromString(`--semi-space-growth-factor=${(factor = wanted)}`);
  }).observe({ type: 'gc' });
}

function spaceNamed(name: string): HeapSpaceInfo {
  return getHeapSpaceStatistics().find(({ space_name }) => space_name === name)!;
}
