// The Kafka state store. Kafka has no compare-and-set, but the epoch of a transactional id makes
// one: fence, read to the end, compare, and commit, which fails if another has fenced meanwhile.
// A leader keeps its epoch from one write to the next. A standby only reads, until the claim is due.
import { TransactionAborted } from '../../engine/sink.js';
import type { Backend, Claim, StateWrite, StoredState } from '../leased/backend.js';
import type { StoreWarning } from '../store.js';
import { type Changes, hasSchemas, jsonChange, readJson } from './layout.js';
import { readState, stateChanges } from './layout.js';
import type { StateLog } from './state-log.js';

const LEASE = 'lease';

export class KafkaBackend implements Backend {
  readonly location: string;
  private turn: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly log: StateLog,
    readonly keys: string,
  ) {
    this.location = log.location;
  }

  prepare(signal: AbortSignal): Promise<void> {
    return this.inTurn(signal, async () => {
      await this.log.prepare({ dryRun: false });
      await this.log.read('stable');
    });
  }

  check(signal: AbortSignal): Promise<readonly StoreWarning[]> {
    return this.inTurn(signal, () => this.log.prepare({ dryRun: true }));
  }

  read(signal: AbortSignal): Promise<StoredState> {
    return this.inTurn(signal, async () => {
      await this.log.glance();
      return readState(this.log.parts, this.location);
    });
  }

  readClaim(signal: AbortSignal): Promise<Claim | undefined> {
    return this.inTurn(signal, async () => {
      await this.log.read('stable');
      return this.claim;
    });
  }

  takeClaim(seen: Claim | undefined, next: Claim, signal: AbortSignal): Promise<boolean> {
    const isUnchanged = () => this.claim?.owner === seen?.owner && this.claim?.beat === seen?.beat;
    return this.inTurn(signal, async () => {
      // The topic may have been deleted.
      if (!seen) await this.log.prepare({ dryRun: false });
      return (await this.change(isUnchanged, () => jsonChange(LEASE, next))) ?? false;
    });
  }

  updateClaim(owner: string, next: Claim, signal: AbortSignal): Promise<boolean> {
    const isOwn = () => this.claim?.owner === owner;
    return this.inTurn(signal, () => this.insist(isOwn, () => jsonChange(LEASE, next)));
  }

  /** A failed attempt ends its epoch, which keeps it from arriving after a later one. */
  write({ owner, head, checksum, schemas }: StateWrite, signal: AbortSignal): Promise<boolean> {
    const { parts } = this.log;
    const isAllowed = () =>
      this.claim?.owner === owner && (!!schemas || hasSchemas(parts, checksum));
    const changes = () => stateChanges(parts, { head, schemas: schemas?.text });
    return this.inTurn(signal, () => this.insist(isAllowed, changes));
  }

  async close(): Promise<void> {
    this.log.close();
  }

  private get claim(): Claim | undefined {
    return readJson<Claim>(this.log.parts, LEASE, this.location);
  }

  /** A standby that lost a race has fenced the winner, without changing anything. */
  private async insist(isAllowed: () => boolean, changes: () => Changes): Promise<boolean> {
    const isDone =
      (await this.change(isAllowed, changes)) ?? (await this.change(isAllowed, changes));
    if (isDone === undefined) throw new Error('Kafka aborted the write');
    return isDone;
  }

  /** Undefined if it was aborted. */
  private async change(
    isAllowed: () => boolean,
    changes: () => Changes,
  ): Promise<boolean | undefined> {
    const { log } = this;
    if (!log.transactor) {
      // First without fencing, so that a former leader does not disturb the present one.
      await log.read('stable');
      if (!isAllowed()) return false;
      await log.fence();
      await log.read('written');
    }
    try {
      if (isAllowed()) return await log.commit(changes()).then(() => true);
      log.transactor = undefined;
      return false;
    } catch (error) {
      if (!(error instanceof TransactionAborted)) throw error;
      log.transactor = undefined;
      return undefined;
    }
  }

  /** One id has one transaction at a time. A save is small, so a renewal never waits for long. */
  private inTurn<T>(signal: AbortSignal, step: () => Promise<T>): Promise<T> {
    const disconnect = (): void => this.log.disconnect();
    const result = this.turn.then(async () => {
      signal.throwIfAborted();
      signal.addEventListener('abort', disconnect);
      try {
        return await step();
      } catch (error) {
        disconnect();
        throw error;
      } finally {
        signal.removeEventListener('abort', disconnect);
      }
    });
    this.turn = result.catch(() => {});
    return result;
  }
}
