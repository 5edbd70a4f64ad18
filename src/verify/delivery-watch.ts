import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { FatalError } from '../errors.js';
import type { Audit, AuditBatch } from '../source/audit.js';
import type { Checkpoint, StateStore } from '../state/store.js';

const POLL_MS = 100;
const SHORTEST_STALL_MS = 30_000;
const SAVES_IN_A_STALL = 3;

interface Patience {
  /** For a gateway that is moving. */
  readonly waitMs: number;
  readonly saveIntervalMs: number;
}

/** Learns what the gateway has delivered from the checkpoints that it saves, wherever it runs. */
export class DeliveryWatch {
  private readonly stallMs: number;

  constructor(
    private readonly store: StateStore,
    private readonly audit: Audit,
    private readonly patience: Patience,
  ) {
    const { waitMs, saveIntervalMs } = patience;
    this.stallMs = Math.min(waitMs, Math.max(SHORTEST_STALL_MS, saveIntervalMs * SAVES_IN_A_STALL));
  }

  /** A saved checkpoint after which nothing that matters is left to deliver before the position. */
  untilPast(
    position: Checkpoint['position'],
    matters: (batch: AuditBatch) => boolean,
  ): Promise<Checkpoint> {
    return this.until('changes to deliver', this.patience.waitMs, async (saved) => {
      for await (const batch of this.audit.changes(saved, position)) {
        if (matters(batch)) return false;
      }
      return true;
    });
  }

  /** A backfill takes as long as its table is large, so only a stall ends the wait. */
  async untilLoaded(table: string): Promise<void> {
    const isLoaded = async (saved: Checkpoint) => !this.audit.isLoading(saved, table);
    await this.until(`rows of ${table} to send`, Infinity, isLoaded);
  }

  private async until(
    owed: string,
    waitMs: number,
    isDone: (saved: Checkpoint) => Promise<boolean>,
  ): Promise<Checkpoint> {
    const startedAt = performance.now();
    let last: { position: unknown; seenAt: number } | undefined;
    for (let moves = 0; ; await sleep(POLL_MS)) {
      const saved = await loadSaved(this.store);
      if (!last || !isDeepStrictEqual(saved.position, last.position)) {
        if (await isDone(saved)) return saved;
        if (last) moves++;
        last = { position: saved.position, seenAt: performance.now() };
      }
      const now = performance.now();
      if (now - last.seenAt > this.stallMs) {
        throw new FatalError(
          `The gateway is stopped or stuck: it has ${owed}, and its position in ${this.store.location} has not moved for ${Math.round(this.stallMs / 1000)} s.`,
          'Start it with `tailrace run`, or see its log; then verify again.',
        );
      }
      if (moves > 0 && now - startedAt > waitMs) {
        throw new FatalError(
          `The gateway lags: it is moving, but still has ${owed} after ${Math.round(waitMs / 1000)} s.`,
          'Verify again once it has caught up, or raise --wait.',
        );
      }
    }
  }
}

export async function loadSaved(store: StateStore): Promise<Checkpoint> {
  const saved = await store.load();
  if (saved) return saved;
  throw new FatalError(
    `No position is saved in ${store.location}, so what has been delivered is not known.`,
    'Run the gateway first, and give this command its properties and working directory.',
  );
}
