import { setTimeout as sleep } from 'node:timers/promises';

const FRESH_MS = 2000;
const USABLE_MS = 10_000;
/** A server that hangs must not hold up a scrape. */
const PATIENCE_MS = 1000;

/** Asks the server for the backlog only when someone asks us, and then seldom. */
export class Backlog {
  private known: { readonly at: number; readonly bytes: number | undefined } | undefined;
  private asking: Promise<void> | undefined;

  constructor(private readonly measure: () => Promise<number | undefined>) {}

  async bytes(): Promise<number | undefined> {
    if (this.ageMs > FRESH_MS) {
      // Those who come later share the one query, and the one wait for it.
      await (this.asking ??= Promise.race([
        this.ask(),
        sleep(PATIENCE_MS, undefined, { ref: false }),
      ]));
    }
    return this.ageMs > USABLE_MS ? undefined : this.known?.bytes;
  }

  private get ageMs(): number {
    return performance.now() - (this.known?.at ?? -Infinity);
  }

  private async ask(): Promise<void> {
    // Capture meets the same outage, and reports it.
    const bytes = await this.measure().catch(() => undefined);
    this.known = { at: performance.now(), bytes };
    this.asking = undefined;
  }
}
