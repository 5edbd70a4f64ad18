import type { ValuesOf } from '../../config/option.js';
import { FatalError, reasonOf } from '../../errors.js';
import { damaged, decodeHead, decodeSchemas, encodeHead, encodeSchemas } from '../format.js';
import type { leaseOptions } from '../options.js';
import type { Checkpoint, Standby, StateStore, StoreContext, StoreWarning } from '../store.js';
import type { Backend, StoredState } from './backend.js';
import { Election } from './election.js';
import { Link, type Step } from './link.js';

export type LeaseOptions = ValuesOf<typeof leaseOptions>;

/** For steps that may carry the schemas of thousands of tables. */
const TRANSFER_LIMIT_MS = 60_000;
const HEAD_LIMIT_MS = 10_000;

/** State in a service that several replicas reach, of which one leads. */
export class LeasedStore implements StateStore {
  readonly location: string;
  readonly isShared = true;
  readonly lease: Election;
  private readonly link: Link;
  private isAcquired = false;
  private sequence = 0;
  /** The schemas that the store is known to hold. */
  private stored: { readonly schemas: unknown; readonly checksum: string } | undefined;
  private hasSeenState = false;
  /** The last checkpoint that was loaded or given to `save` as the leader. */
  private latest: Checkpoint | undefined;
  private writing: Promise<void> = Promise.resolve();
  private closing: Promise<void> | undefined;

  constructor(
    private readonly backend: Backend,
    { leaseMs, outageMs }: LeaseOptions,
    private readonly context: StoreContext,
  ) {
    this.location = backend.location;
    this.link = new Link(backend.location, outageMs, context.log);
    this.lease = new Election(backend, this.link, leaseMs, () => this.restore());
  }

  async load(): Promise<Checkpoint | undefined> {
    const isLeader = this.isAcquired;
    const read: Step<StoredState> = (signal) => this.backend.read(signal);
    const { head: headText, schemas: schemasText } = isLeader
      ? await this.link.persistently(read, () => TRANSFER_LIMIT_MS)
      : await this.explaining('read', read);
    const { location } = this;
    if (headText === undefined) {
      if (schemasText !== undefined) throw damaged(location, 'its checkpoint is missing');
      if (this.hasSeenState) throw damaged(location, 'it has vanished since this process read it');
      return undefined;
    }
    const head = decodeHead(headText, location, this.context.pipeline);
    if (schemasText === undefined) throw damaged(location, 'its schemas are missing');
    const schemas = decodeSchemas(schemasText, location, head);
    const checkpoint = { position: head.position, schemas };
    this.hasSeenState = true;
    // Until then, another may replace it.
    if (isLeader && !this.latest) {
      this.stored = { schemas, checksum: head.schemas };
      this.latest = checkpoint;
    }
    return checkpoint;
  }

  async acquire(standby?: Standby): Promise<void> {
    if (this.isAcquired) return;
    await this.explaining('prepare', (signal) => this.backend.prepare(signal));
    await this.lease.win(standby);
    this.isAcquired = true;
  }

  async save(checkpoint: Checkpoint): Promise<void> {
    if (!this.isAcquired) throw new Error('The state store was not acquired.');
    this.latest = checkpoint;
    await this.writeLatest();
  }

  check(): Promise<readonly StoreWarning[]> {
    return this.explaining('write', (signal) => this.backend.check(signal));
  }

  close(): Promise<void> {
    this.link.end(
      new FatalError(
        `Stopped before the position could be saved in ${this.location}.`,
        'Nothing is lost: the last records will be sent again at the next start.',
      ),
    );
    return (this.closing ??= this.lease.release().then(() => this.backend.close()));
  }

  private writeLatest(): Promise<void> {
    const written = this.writing.then(async () => {
      const checkpoint = this.latest!;
      // A refusal means that the lease is gone, or else that the stored schemas are.
      while (!(await this.write(checkpoint))) await this.lease.renew();
    });
    this.writing = written.catch(() => {});
    return written;
  }

  private async write({ position, schemas }: Checkpoint): Promise<boolean> {
    const { stored } = this;
    const document = stored && stored.schemas === schemas ? undefined : encodeSchemas(schemas);
    const { checksum } = document ?? stored!;
    const head = encodeHead({ pipeline: this.context.pipeline, position, schemas: checksum }).text;
    const changed = checksum === stored?.checksum ? undefined : document;
    const write = { owner: this.lease.owner, head, checksum, ...(changed && { schemas: changed }) };
    this.stored = undefined;
    const isWritten = await this.link.persistently(
      (signal) => this.backend.write({ ...write, sequence: ++this.sequence }, signal),
      (attempt) => (changed ? TRANSFER_LIMIT_MS * attempt : HEAD_LIMIT_MS),
    );
    if (isWritten) this.stored = { schemas, checksum };
    return isWritten;
  }

  private restore(): void {
    if (!this.latest) return;
    this.context.log.warn(`The state in ${this.location} has vanished; writing it again.`);
    this.writeLatest().catch((error: unknown) => this.lease.lose(error));
  }

  /** At start-up a failure is more likely a wrong property than an outage, so it is final. */
  private async explaining<T>(verb: string, step: Step<T>): Promise<T> {
    try {
      return await this.link.once(step, TRANSFER_LIMIT_MS);
    } catch (cause) {
      if (cause instanceof FatalError) throw cause;
      throw new FatalError(
        `Cannot ${verb} the state in ${this.location}: ${reasonOf(cause)}.`,
        `Check that the service is running, and the ${this.backend.keys} properties.`,
        { cause },
      );
    }
  }
}
