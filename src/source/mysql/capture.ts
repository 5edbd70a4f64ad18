import { backoffDelay, pause } from '../../backoff.js';
import { FatalError } from '../../errors.js';
import type { ReadOptions, SnapshotProgress } from '../source.js';
import { queueOwedRows } from './backfill/owed.js';
import { BackfillHistory } from './backfill/queue.js';
import { checkLogging, checkVariables } from './check/settings.js';
import type { CaptureContext, CaptureSettings } from './context.js';
import { describeLocation, type MysqlCheckpoint } from './position.js';
import { chooseServer, NoServerYet } from './server/choose-server.js';
import {
  ConnectionLost,
  Displaced,
  PeerSilent,
  PositionGone,
  WrongServer,
} from './server/errors.js';
import { linkTo } from './server/link.js';
import type { ConnectionOptions } from './server/options.js';
import type { Server } from './server/server.js';
import type { Session } from './server/session.js';
import { ViewLost } from './snapshot/read-view.js';
import { recoverSchemas } from './snapshot/recovery.js';
import { hasUnfinishedSnapshot, resumeSnapshot, takeSnapshot } from './snapshot/snapshot.js';
import type { MysqlBatch } from './stream/batch.js';
import type { Target } from './stream/boundary.js';
import { ChangeStream } from './stream/change-stream.js';

/** About ten seconds, for the server that has our position to come back or a replica to catch up. */
const ATTEMPTS_BEFORE_REFUSAL = 8;
const MOST_PATIENCE = 64;
/** A deposed leader displaces us once at most. A second pipeline with our id does so for ever. */
const MOST_DISPLACEMENTS = 2;
const DISPLACEMENT_MEMORY_MS = 600_000;

/** One run: snapshot if need be, then the stream, through any number of lost connections. */
export class Capture {
  /** That of the last batch that was handed on, which is where a new connection carries on. */
  private checkpoint: MysqlCheckpoint | undefined;
  private needsSnapshot: boolean;
  private needsRecovery: boolean;
  private target: Target | undefined;
  private failures = 0;
  private patience = 1;
  private displacedAt: number[] = [];
  /** Of the snapshot under way, over all its connections. */
  private rowsRead = 0;
  private readonly history = new BackfillHistory();

  constructor(
    private readonly connection: ConnectionOptions,
    private readonly settings: CaptureSettings,
    saved: MysqlCheckpoint | undefined,
    private readonly options: ReadOptions,
  ) {
    const { mode } = settings.snapshot;
    this.checkpoint = saved;
    const isStart = !options.isRewound;
    this.needsSnapshot = !saved || (mode === 'always' && isStart && !hasUnfinishedSnapshot(saved));
    this.needsRecovery = mode === 'recovery' && isStart;
  }

  async *read(): AsyncGenerator<MysqlBatch> {
    const { signal } = this.options;
    while (!signal.aborted) {
      const connections = new AbortController();
      const hangUp = (): void => connections.abort();
      signal.addEventListener('abort', hangUp);
      let isPastCheckpoint = false;
      try {
        for await (const batch of this.readConnected(await this.connect(connections.signal))) {
          this.checkpoint = batch.checkpoint ?? this.checkpoint;
          if (batch.checkpoint) this.needsSnapshot = this.needsRecovery = false;
          isPastCheckpoint = !batch.checkpoint && (isPastCheckpoint || batch.records.length > 0);
          this.failures = 0;
          yield batch;
        }
        return;
      } catch (error) {
        hangUp();
        if (!signal.aborted) await this.recoverFrom(error);
        if (isPastCheckpoint && !signal.aborted) yield { records: [], startsOver: true };
      } finally {
        signal.removeEventListener('abort', hangUp);
        hangUp();
      }
    }
  }

  private async connect(signal: AbortSignal): Promise<CaptureContext> {
    await this.options.lease?.untilValid(signal);
    const streams = this.settings.snapshot.mode !== 'initial_only';
    const position = streams && !this.needsSnapshot ? this.checkpoint?.position.binlog : undefined;
    const { server, session } = await chooseServer(this.connection, position, signal);
    if (streams && this.checkpoint && this.checkpoint.position.binlog.server !== server.identity) {
      await this.assertLogsAll(server, session);
    }
    const charsets = await server.charsets(session);
    await this.settings.records.rowFilters.learn(server, session);
    if (streams && this.options.untilCurrent && !this.target) {
      const end = await server.binlogEnd(session);
      const files = (await server.binlogFiles(session)).map(({ file }) => file);
      this.target = { end, earlierFiles: files.slice(0, files.indexOf(end.file)) };
    }
    session.close();
    const { observer } = this.options;
    observer?.connected(linkTo(server));
    return { ...this.settings, server, charsets, observer };
  }

  /** The checks at start-up saw one server. Another, set up differently, could just stay silent. */
  private async assertLogsAll(server: Server, session: Session): Promise<void> {
    const { settings } = this;
    const tables = this.checkpoint!.schemas.tables.filter((table) =>
      settings.filter.captures(table),
    );
    const fault = [
      ...checkVariables(server, settings),
      ...(await checkLogging(server, session, tables)),
    ].find(({ level }) => level === 'error');
    if (!fault) return;
    throw new FatalError(
      `Cannot fail over to ${server.connector.address}. ${fault.problem}`,
      fault.remedy,
    );
  }

  private async *readConnected(context: CaptureContext): AsyncGenerator<MysqlBatch> {
    const { server, snapshot, stream, log } = context;
    const earlier = this.rowsRead;
    const onSnapshotProgress = (progress: SnapshotProgress | undefined): void => {
      this.rowsRead = progress ? earlier + progress.rows : 0;
      this.options.onSnapshotProgress(
        progress && {
          ...progress,
          rows: this.rowsRead,
          estimatedRows: earlier + progress.estimatedRows,
        },
      );
    };
    if (this.needsRecovery) {
      yield {
        records: [],
        checkpoint: await recoverSchemas(context, this.checkpoint!),
        mustSave: true,
      };
    }
    const streams = snapshot.mode !== 'initial_only';
    if (this.needsSnapshot || (!streams && hasUnfinishedSnapshot(this.checkpoint))) {
      yield* this.needsSnapshot
        ? takeSnapshot(context, this.checkpoint?.schemas, onSnapshotProgress)
        : resumeSnapshot(context, this.checkpoint!, onSnapshotProgress);
      onSnapshotProgress(undefined);
      await pause(stream.delayMs, server.connector.signal);
    }
    if (!streams) return;
    // The rest of a snapshot that was interrupted is reported as a backfill.
    if (this.rowsRead > 0) onSnapshotProgress(undefined);
    yield* queueOwedRows(context, this.checkpoint!);

    // All replicas have one server id, so a stream that opens ends that of the true leader.
    await this.options.lease?.untilValid(server.connector.signal);
    const { checkpoint, target, patience } = this;
    const { binlog } = checkpoint!.position;
    log.info(`Streaming from ${server.toString()}.`, {
      position: describeLocation(binlog),
      gtids: binlog.byGtid ? binlog.gtids : undefined,
    });
    const onFlowing = (): void => {
      this.patience = 1;
      this.failures = 0;
    };
    const links = { ...this.options, history: this.history };
    yield* new ChangeStream(context, {
      from: checkpoint!,
      target,
      patience,
      onFlowing,
      links,
    }).read();
  }

  /** Returns when it is time to connect again; throws if that cannot help. */
  private async recoverFrom(failure: unknown): Promise<void> {
    const { snapshot, log } = this.settings;
    const { maxRetries, longestRetryWaitMs } = this.connection;
    const isFinal = failure instanceof NoServerYet && this.failures >= ATTEMPTS_BEFORE_REFUSAL;
    const error = isFinal ? failure.refusal : failure;
    const isUnusable = error instanceof PositionGone || error instanceof WrongServer;
    const mayStartOver =
      snapshot.mode === 'when_needed' ||
      (snapshot.mode === 'always' && hasUnfinishedSnapshot(this.checkpoint));
    if (isUnusable && mayStartOver && !this.needsSnapshot) {
      log.warn(
        `${error.problem} Taking a new snapshot, which will not show rows that were deleted meanwhile.`,
      );
      this.needsSnapshot = true;
      this.target = undefined;
      return;
    }
    if (error instanceof ViewLost) {
      log.warn(`${error.message}; the snapshot carries on from its last row.`);
      return pause(backoffDelay(++this.failures, longestRetryWaitMs), this.options.signal);
    }
    if (error instanceof Displaced && this.options.lease) {
      const now = performance.now();
      this.displacedAt = this.displacedAt.filter((at) => now - at < DISPLACEMENT_MEMORY_MS);
      if (this.displacedAt.push(now) > MOST_DISPLACEMENTS) throw error;
      return log.warn(`${error.problem} Reconnecting if this is still the leader.`);
    }
    if (!(error instanceof ConnectionLost)) throw error;
    this.options.observer?.disconnected(error.message);
    if (++this.failures > maxRetries && maxRetries >= 0) {
      throw new FatalError(
        `Lost the database, and gave up after ${maxRetries} attempts to reconnect: ${error.message}.`,
        'Nothing is lost: start again once it is back, or raise debezium.source.errors.max.retries.',
      );
    }
    // A server that is searching a large binlog for our GTIDs is silent too, and needs longer.
    if (error instanceof PeerSilent) this.patience = Math.min(this.patience * 2, MOST_PATIENCE);
    log.warn(`Reconnecting to the database: ${error.message}.`, { attempt: this.failures });
    await pause(backoffDelay(this.failures, longestRetryWaitMs), this.options.signal);
  }
}
