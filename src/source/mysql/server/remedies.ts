// The ways on from a position that capture cannot get past. Each ends a sentence.

export const START_OVER =
  'remove the saved state to take a new snapshot; after a move from Debezium, also set ' +
  'tailrace.takeover.enabled=false, or its old offset is taken over again.';

export const SKIP_TRANSACTION =
  'skip this transaction with `tailrace position set --next`, and reload what it changed with ' +
  '`tailrace snapshot`.';
