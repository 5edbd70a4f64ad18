// A backup is the checkpoint of a second pipeline in the same store. So it needs nothing new of a
// store, and outlives the container that the command ran in just as the state does.
import type { Checkpoint, StateStore } from '../../state/store.js';

export interface Backup {
  /** Undefined if the position was set before a first run. */
  readonly checkpoint: Checkpoint | undefined;
  readonly takenAt: string;
  /** The position that replaced it. */
  readonly replacedBy: unknown;
}

/** This is a stored format: old ones must stay readable. */
interface StoredPosition extends Omit<Backup, 'checkpoint'> {
  readonly original: unknown;
}

export async function loadBackup(store: StateStore): Promise<Backup | undefined> {
  const stored = await store.load();
  if (!stored) return undefined;
  const { original, ...rest } = stored.position as StoredPosition;
  const { schemas } = stored;
  return { ...rest, checkpoint: original === null ? undefined : { position: original, schemas } };
}

export function saveBackup(store: StateStore, { checkpoint, ...rest }: Backup): Promise<void> {
  const position: StoredPosition = { ...rest, original: checkpoint?.position ?? null };
  return store.save({ position, schemas: checkpoint?.schemas ?? null });
}

/** Whether the position is still the one that was set, so that capture has not run since. */
export function isUntouchedSince({ replacedBy }: Backup, saved: Checkpoint | undefined): boolean {
  return JSON.stringify(replacedBy) === JSON.stringify(saved?.position);
}
