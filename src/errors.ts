/**
 * A fault that retrying cannot cure. It ends the process and is shown without a stack trace, so
 * its message must stand alone, and must hold no secret and no row value.
 */
export class FatalError extends Error {
  constructor(
    readonly problem: string,
    /** What the operator can do about it. */
    readonly remedy?: string,
    options?: ErrorOptions,
  ) {
    super(remedy === undefined ? problem : `${problem} ${remedy}`, options);
  }
}

export function messageOf(error: unknown): string {
  // A refused connection to a name with several addresses has an empty message of its own.
  if (error instanceof AggregateError && !error.message) return messageOf(error.errors[0]);
  return error instanceof Error ? error.message : String(error);
}

/** The message of an error, or a text, without its full stop: to be quoted inside a sentence. */
export function reasonOf(error: unknown): string {
  return messageOf(error).replace(/\.$/, '');
}
