// Which indexes the server keeps, and what it calls those that came without a name.
import type { IndexSpec } from './index-clause.js';

interface NamedIndex extends IndexSpec {
  name: string;
}

export function settledIndexes(indexes: readonly IndexSpec[], isMariadb: boolean): NamedIndex[] {
  const taken = new Set(['primary']);
  return withoutNeedlessIndexes(indexes, isMariadb).map((index) => {
    let name = index.kind === 'primary' ? 'PRIMARY' : index.name;
    if (name === undefined) {
      const isFunctional = index.parts.some((part) => !part.column);
      const stem = isFunctional ? 'functional_index' : index.parts[0]!.column;
      name = stem;
      for (let n = 2; taken.has(name.toLowerCase()); n++) name = `${stem.slice(0, 61)}_${n}`;
    }
    taken.add(name.toLowerCase());
    return { ...index, name };
  });
}

/** A foreign key's own index gives way to any other that starts with the same columns. */
function withoutNeedlessIndexes(indexes: readonly IndexSpec[], isMariadb: boolean): IndexSpec[] {
  const kept: IndexSpec[] = [];
  for (const index of indexes) {
    const place = kept.findIndex(
      (other) => serves(index, other, isMariadb) || serves(other, index, isMariadb),
    );
    if (place >= 0 && !serves(index, kept[place]!, isMariadb)) continue;
    if (place >= 0) kept.splice(place, 1);
    kept.push(index);
  }
  return kept;
}

function serves(index: IndexSpec, foreign: IndexSpec, isMariadb: boolean): boolean {
  if (foreign.kind !== 'foreign' || index.kind === 'special') return false;
  if (isMariadb && index.kind === 'unique' && index.usingHash) return false;
  return foreign.parts.every(
    (part, i) =>
      part.column === index.parts[i]?.column &&
      !index.parts[i].prefix &&
      (isMariadb || !index.parts[i].descending),
  );
}
