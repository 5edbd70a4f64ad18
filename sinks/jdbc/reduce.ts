import { keyText, type Change, type Row } from './changes.js';
import type { Shape } from './layouts.js';

/** Changes that one statement can make: the same action on the same columns, each key once. */
export interface Step {
  readonly shape: Shape;
  readonly action: Change['action'];
  readonly rows: readonly Row[];
}

/**
 * The fewest steps that leave each table as the changes would. Within a transaction only a key's
 * last state can be seen, so the earlier ones are dropped. Tables keep the order of their first change.
 */
export function reduce(changes: readonly Change[]): Step[] {
  const byTable = new Map<string, Change[]>();
  for (const change of changes) {
    const own = byTable.get(change.shape.table) ?? [];
    byTable.set(change.shape.table, own);
    own.push(change);
  }
  return [...byTable.values()].flatMap((own) => runsOf(own, keyNames).flatMap(reduceRun));
}

/** A truncate, or a change of key, is a line that no change may cross. */
function keyNames({ shape, action }: Change): string {
  return action === 'truncate'
    ? ''
    : shape.columns
        .slice(0, shape.keySize)
        .map(({ name }) => `${name}\0`)
        .join('') || 'keyless';
}

function reduceRun(run: readonly Change[]): Step[] {
  const { shape, action } = run[0]!;
  if (action === 'truncate') return [{ shape, action, rows: [] }];
  if (shape.keySize === 0) return stepsOf(run);

  const deletes = new Map<string, Change>();
  const writes = new Map<string, Change>();
  for (const change of run) {
    const key = keyText(change);
    const earlier = writes.get(key);
    writes.delete(key);
    if (change.action === 'delete') deletes.set(key, deletes.get(key) ?? change);
    else
      writes.set(
        key,
        earlier && change.row.includes(undefined) ? withEarlierCells(change, earlier) : change,
      );
  }
  return stepsOf([...deletes.values(), ...writes.values()]);
}

/** A cell that the later change leaves as it is must get what the earlier one would have put there. */
function withEarlierCells(later: Change, earlier: Change): Change {
  const cellNamed = (name: string) =>
    earlier.row[earlier.shape.columns.findIndex((column) => column.name === name)];
  const row = later.row.map((cell, index) =>
    cell === undefined ? cellNamed(later.shape.columns[index]!.name) : cell,
  );
  return { ...later, row };
}

function stepsOf(changes: readonly Change[]): Step[] {
  const shapes: Shape[] = [];
  const form = ({ shape, action, row }: Change): string => {
    if (action === 'delete' && shape.keySize > 0) return action;
    if (!shapes.includes(shape)) shapes.push(shape);
    const omitted = row.includes(undefined)
      ? row.map((cell) => Number(cell === undefined)).join('')
      : '';
    return `${action} ${shapes.indexOf(shape)} ${omitted}`;
  };
  return runsOf(changes, form).map((run) => ({ ...run[0]!, rows: run.map(({ row }) => row) }));
}

/** Neighbours with the same label. */
function runsOf(changes: readonly Change[], labelOf: (change: Change) => string): Change[][] {
  const runs: Change[][] = [];
  let last: string | undefined;
  for (const change of changes) {
    const label = labelOf(change);
    if (label !== last) runs.push([]);
    runs.at(-1)!.push(change);
    last = label;
  }
  return runs;
}
