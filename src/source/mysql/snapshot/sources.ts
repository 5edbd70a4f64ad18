import type { BinlogLocation } from '../position.js';
import type { CapturedTable } from '../records/captured-table.js';
import { snapshotProvenance, SourceInfo, type SnapshotMarker } from '../records/source-info.js';

/** On an idle server two backfills have one position, and a sink must not take the second for a repeat. */
class BackfillSource extends SourceInfo {
  run = '';

  override identify(): string {
    return `${super.identify()}/${this.run}`;
  }
}

/** The `source` blocks of rows that are read now. */
export function snapshotSources(
  table: CapturedTable,
  location: BinlogLocation,
  run: string | undefined,
): (marker: SnapshotMarker) => SourceInfo {
  const millis = run === undefined ? Math.floor(Date.now() / 1000) * 1000 : Date.now();
  const at = snapshotProvenance(location, millis * 1000);
  const scope = table.newScope(at.file, at);
  let last: SourceInfo | undefined;
  return (marker) => {
    if (last?.marker === marker) return last;
    return (last =
      run === undefined
        ? new SourceInfo(scope, at, 0, marker)
        : Object.assign(new BackfillSource(scope, at, 0, marker), { run }));
  };
}
