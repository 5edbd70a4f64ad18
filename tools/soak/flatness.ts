export interface Usage {
  residentMb: number;
  /** The most that was ever resident. */
  peakMb: number;
  /** The heap and buffers, after a full collection. */
  retainedMb: number;
  handles: number;
}

// Work under way comes and goes, but a leak raises the floor. Resident memory has no floor: it dips
// whenever the allocator gives pages back.
const MEASURES = [
  { key: 'residentMb', label: 'resident MB', levelOf: median, mayGrowBy: 20 },
  { key: 'retainedMb', label: 'retained MB', levelOf: floor, mayGrowBy: 3 },
  { key: 'handles', label: 'handles', levelOf: floor, mayGrowBy: 2 },
] as const;

/** Compares the second quarter of one process's samples with the last; the first is warm-up. */
export function trendsOf(samples: readonly Usage[]) {
  const quarter = Math.max(Math.floor(samples.length / 4), 1);
  return MEASURES.map(({ key, label, levelOf, mayGrowBy }) => {
    const values = samples.map((sample) => sample[key]);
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
