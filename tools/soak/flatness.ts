export interface Usage {
  residentMb: number;
  /** The heap and buffers, after a full collection. */
  retainedMb: number;
  handles: number;
}

const MEASURES = [
  { key: 'residentMb', label: 'resident MB', mayGrowBy: 20 },
  { key: 'retainedMb', label: 'retained MB', mayGrowBy: 3 },
  { key: 'handles', label: 'handles', mayGrowBy: 2 },
] as const;

/** Compares the second quarter of one process's samples with the last; the first is warm-up. */
export function trendsOf(samples: readonly Usage[]) {
  const quarter = Math.max(Math.floor(samples.length / 4), 1);
  return MEASURES.map(({ key, label, mayGrowBy }) => {
    const values = samples.map((sample) => sample[key]);
    const early = median(values.slice(quarter, 2 * quarter));
    const late = median(values.slice(-quarter));
    const round = (value: number) => Number(value.toFixed(1));
    return { text: `${label} ${round(early)} → ${round(late)}`, isFlat: late - early <= mayGrowBy };
  });
}

function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? NaN;
}
