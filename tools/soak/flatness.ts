export interface Usage {
  residentMb: number;
  /** The most that was ever resident. */
  peakMb: number;
  /** The part of the resident memory that is V8's young generation. */
  youngMb: number;
  /** The heap and buffers, after a full collection. */
  retainedMb: number;
  handles: number;
}

interface Measure {
  label: string;
  of: (usage: Usage) => number;
  levelOf: (values: number[]) => number;
  mayGrowBy: number;
}

// Work under way comes and goes, but a leak raises the floor. Resident memory has no floor: it dips
// whenever the allocator gives pages back. The young generation doubles up to a fixed size, which
// under a light load takes minutes.
const MEASURES: Measure[] = [
  { label: 'resident MB', of: (at) => at.residentMb - at.youngMb, levelOf: median, mayGrowBy: 15 },
  { label: 'retained MB', of: (at) => at.retainedMb, levelOf: floor, mayGrowBy: 3 },
  { label: 'handles', of: (at) => at.handles, levelOf: floor, mayGrowBy: 2 },
];

/** Compares the second quarter of one process's samples with the last; the first is warm-up. */
export function trendsOf(samples: readonly Usage[]) {
  const quarter = Math.max(Math.floor(samples.length / 4), 1);
  return MEASURES.map(({ label, of, levelOf, mayGrowBy }) => {
    const values = samples.map(of);
    const early = levelOf(values.slice(quarter, 2 * quarter));
    const late = levelOf(values.slice(-quarter));
    const round = (value: number) => Number(value.toFixed(1));
    return { text: `${label} ${round(early)} → ${round(late)}`, isFlat: late - early <= mayGrowBy };
  });
}

function floor(values: number[]): number {
  return Math.min(...values);
}

function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? NaN;
}
