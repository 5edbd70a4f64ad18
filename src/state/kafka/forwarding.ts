// While delivery is exactly once, the state store holds this note in place of a position, so that
// nothing can resume from one that is out of date.
import type { Checkpoint } from '../store.js';

export function forwardingNote(topic: string): Checkpoint {
  return { position: { exactlyOnceTopic: topic }, schemas: null };
}

/** The topic that has the position, if this is such a note. */
export function forwardedTo(checkpoint: Checkpoint | undefined): string | undefined {
  return (checkpoint?.position as { exactlyOnceTopic?: string } | undefined)?.exactlyOnceTopic;
}
