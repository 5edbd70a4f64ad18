import { reasonOf } from '../../errors.js';
import type {
  SchemaEvent,
  SourceLink,
  SourceObserver,
  TableEstimate,
} from '../../source/observer.js';
import type { SchemaStatement } from '../status/status.js';
import { Snapshots } from './snapshots.js';
import { SourceLag } from './source-lag.js';
import type { Tables } from './tables.js';

const STATEMENTS_KEPT = 50;

export class SourceWatch implements SourceObserver {
  readonly lag = new SourceLag();
  readonly snapshots = new Snapshots();
  /** Newest first. */
  readonly statements: SchemaStatement[] = [];
  /** The latest, even if it is lost. */
  link: SourceLink | undefined;
  problem: string | undefined;
  disconnects = 0;
  schemaChanges = 0;

  constructor(
    private readonly tables: Tables,
    private readonly onError: (text: string) => void,
  ) {}

  get isConnected(): boolean {
    return this.link !== undefined && this.problem === undefined;
  }

  connected(link: SourceLink): void {
    this.link = link;
    this.problem = undefined;
  }

  disconnected(reason: string): void {
    if (this.isConnected) this.disconnects++;
    this.lag.cut();
    this.problem = `Reconnecting to the database: ${reasonOf(reason)}.`;
    this.onError(this.problem);
  }

  snapshotPlanned(tables: readonly TableEstimate[]): void {
    this.snapshots.plan(tables);
  }

  logRead(committedAt: number | undefined, hasMore: boolean): void {
    this.snapshots.endInitial();
    this.lag.read(committedAt, hasMore);
  }

  schemaChanged(event: SchemaEvent): void {
    this.tables.follow(event);
    const { committedAt: at, position, statement } = event;
    // A new connection reads an unfinished transaction again.
    if (position === this.statements[0]?.position) return;
    this.schemaChanges++;
    this.statements.unshift({ at, position, statement });
    this.statements.splice(STATEMENTS_KEPT);
  }
}
