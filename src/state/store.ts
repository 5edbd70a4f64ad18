/** All that a source needs to carry on. Both parts are immutable JSON data that only it reads. */
export interface Checkpoint<Position = unknown, Schemas = unknown> {
  /** Includes a snapshot's progress. */
  readonly position: Position;
  /** The tables as of the position. The same object until they change, which spares a rewrite. */
  readonly schemas: Schemas;
}

/** Keeps one pipeline's checkpoint. Damaged state is a FatalError, never a fresh start. */
export interface StateStore {
  /** Where the state is, for messages. */
  readonly location: string;
  /** The saved checkpoint, or undefined before the first run. Needs no `acquire`. */
  load(): Promise<Checkpoint | undefined>;
  /** Becomes the only writer, or throws a FatalError. A dead process's claim does not count. */
  acquire(): Promise<void>;
  /** Replaces the whole checkpoint atomically and durably. Calls do not overlap. */
  save(checkpoint: Checkpoint): Promise<void>;
  close(): Promise<void>;
}
