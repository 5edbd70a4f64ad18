// V8's defaults suit a program whose data lasts. Ours is dead within milliseconds.
import { getHeapSpaceStatistics, setFlagsFromString } from 'node:v8';

/** What waits for a sink ends up in the old generation. This much of it may gather there. */
const GARBAGE_BYTES = 16 << 20;
/** As a share of what is alive. V8 would allow 300; with less, marking would cost too much. */
const LEAST_PERCENT = 25;
const MOST_PERCENT = 100;

const afterFullCollection = new FinalizationRegistry<void>(boundGrowth);

/** Call it late: once a flag has changed, Node compiles its own modules instead of using its cache. */
export function tuneRuntime(): void {
  // Code that built lasting things at the start would put every later record in the old generation.
  setFlagsFromString('--no-allocation-site-pretenuring');
  // A value passes through many small functions, of which V8 would join too few.
  setFlagsFromString('--max-inlined-bytecode-size-cumulative=2500');
  boundGrowth();
}

function boundGrowth(): void {
  const old = getHeapSpaceStatistics().find(({ space_name }) => space_name === 'old_space')!;
  const percent = Math.round((100 * GARBAGE_BYTES) / old.space_used_size);
  const bounded = Math.min(Math.max(percent, LEAST_PERCENT), MOST_PERCENT);
  setFlagsFromString(`--heap-growing-percent=${bounded}`);
  afterFullCollection.register({}, undefined);
}
