/**
 * What is wrong with the stored rows, given those that were sent. A key may go back and repeat its
 * changes from there, but may never skip one, and must end on its last.
 */
export function faultsIn(stored, sent, { keepsLatestOnly = false, mayRepeat = false } = {}) {
  const expected = historiesOf(sent);
  const actual = historiesOf(stored);
  const faults = [...actual.keys()]
    .filter((id) => !expected.has(id))
    .map((id) => `stray key ${id}`);
  for (const [id, all] of expected) {
    const changes = keepsLatestOnly ? all.slice(-1) : all;
    const got = actual.get(id) ?? [];
    const isSound = mayRepeat ? isReplayOf(got, changes) : got.join() === changes.join();
    if (!isSound) faults.push(`key ${id} has ${got.join() || 'nothing'}, not ${changes.join()}`);
  }
  return faults.slice(0, 5);
}

function isReplayOf(got, changes) {
  let previous = -1;
  for (const n of got) {
    const at = changes.indexOf(n);
    if (at < 0 || at > previous + 1) return false;
    previous = at;
  }
  return previous === changes.length - 1;
}

function historiesOf(rows) {
  const histories = new Map();
  for (const { id, n } of rows) histories.set(id, [...(histories.get(id) ?? []), n]);
  return histories;
}
