// Learns how a table's rows look at the sink by sending samples down the real path, so that no
// transform, not even the user's own, has to be understood here.
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { messageOf } from '../errors.js';
import type { ChangeRecord } from '../record/change-record.js';
import type { Samples } from '../source/audit.js';
import type { Transform, Transformed } from '../transforms/transform.js';
import { Obstacle, ROUTED_BY_ROW, type Copy, type Form, type Outline } from './copies/copy.js';

/** Long enough for a transform that reads the clock to show it. */
const CLOCK_TICK_MS = 2;

export const DROPS_ROWS =
  'A transform drops or multiplies some of its records; to select rows, use tailrace.row.filter.';

export function listOf(result: Transformed): readonly ChangeRecord[] {
  if (result === null) return [];
  return Array.isArray(result) ? result : [result as ChangeRecord];
}

export async function transformEach(
  transform: Transform | undefined,
  records: readonly ChangeRecord[],
): Promise<readonly ChangeRecord[]> {
  if (!transform) return records;
  const results: ChangeRecord[] = [];
  for (const record of records) results.push(...listOf(await transform.apply(record)));
  return results;
}

interface Trial {
  /** Absent if there is an obstacle. */
  readonly form?: Form;
  readonly obstacle?: string;
  /** Where its records were seen to go. */
  readonly destinations: readonly string[];
}

export async function tryOut(
  samples: Samples,
  transform: Transform | undefined,
  copy: Copy,
): Promise<Trial> {
  const destinations = new Set<string>();
  const send = async (...input: ChangeRecord[]): Promise<Sent> => {
    const records = await transformEach(transform, input);
    const outlines = records.flatMap((record) => copy.outline(record));
    for (const { destination } of outlines) destinations.add(destination);
    return { records, outlines };
  };
  try {
    if (transform) {
      const earlier = await send(samples.otherRow);
      await sleep(CLOCK_TICK_MS);
      if (!isDeepStrictEqual((await send(samples.otherRow)).outlines, earlier.outlines)) {
        throw new Obstacle('A transform makes another record of the same row each time.');
      }
    }
    const [writes, deletions]: [Sent[], Sent[]] = [[], []];
    for (const record of [samples.otherRow, ...samples.writes]) writes.push(await send(record));
    for (const records of samples.deletions) deletions.push(await send(...records));
    if (destinations.size > 1) throw new Obstacle(ROUTED_BY_ROW);
    return { form: formOf(writes, deletions), destinations: [...destinations] };
  } catch (error) {
    const obstacle =
      error instanceof Obstacle
        ? error.message
        : `A made-up row, which shows what its records look like, failed: ${messageOf(error)}`;
    return { obstacle, destinations: [...destinations] };
  }
}

interface Sent {
  readonly records: readonly ChangeRecord[];
  readonly outlines: readonly Outline[];
}

function formOf(sent: readonly Sent[], deletions: readonly Sent[]): Form {
  if (sent.some(({ records, outlines }) => records.length !== 1 || !outlines.at(-1)?.fields)) {
    throw new Obstacle(DROPS_ROWS);
  }
  const [other, ...writes] = sent.map(({ outlines }) => outlines.at(-1)!) as [
    Outline,
    ...Outline[],
  ];
  const first = writes[0]!;
  if (first.key === null) throw new Obstacle('Its records reach the sink without a key.');
  if (writes.some(({ key }) => key !== first.key)) {
    throw new Obstacle('A transform gives each change to a row another key.');
  }

  const paths = [...first.fields!.keys()];
  const agreeOn = (path: string, ...outlines: Outline[]): boolean =>
    outlines.every(({ fields }) => fields!.get(path) === first.fields!.get(path));
  const compared = paths.filter((path) => agreeOn(path, ...writes));
  const mixed = paths.find((path) => !agreeOn(path, ...writes) && !agreeOn(path, other));
  if (mixed !== undefined) {
    throw new Obstacle(
      `The transforms make ${mixed || 'the value'} depend on both the row and the change.`,
    );
  }

  const [removal, otherRemoval] = deletions.map(({ outlines }) => outlines);
  const marker = markerOf(removal![0], otherRemoval![0], [other, ...writes]);
  const last = removal!.at(-1);
  if (last?.key !== first.key || (last.fields && !marker)) {
    throw new Obstacle('Its deletes do not reach the sink as such.');
  }
  return { destination: first.destination, sample: sent[1]!.records[0]!, compared, marker };
}

function markerOf(
  one: Outline | undefined,
  another: Outline | undefined,
  writes: readonly Outline[],
): Form['marker'] {
  for (const [path, text] of one?.fields ?? []) {
    if (text === null || another?.fields?.get(path) !== text) continue;
    if (writes.every(({ fields }) => ![undefined, null, text].includes(fields!.get(path)))) {
      return { path, text };
    }
  }
  return undefined;
}
