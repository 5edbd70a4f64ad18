// The MySQL side of `tailrace position`.
import { FatalError } from '../../../errors.js';
import type { Checkpoint } from '../../../state/store.js';
import type { Move, MoveTarget, Place, Positions, Standing } from '../../positions.js';
import type { CaptureSettings } from '../context.js';
import { describeLocation, type BinlogPosition, type MysqlCheckpoint } from '../position.js';
import { chooseServer, NoServerYet } from '../server/choose-server.js';
import { ConnectionLost, PositionGone, unreachable, WrongServer } from '../server/errors.js';
import type { ConnectionOptions } from '../server/options.js';
import { verifyPosition } from '../server/verify-position.js';
import { Binlog } from './binlog.js';
import { moveTo, returnTo, usablePosition } from './move.js';
import { standingOf } from './standing.js';
import { resolveTarget } from './targets.js';

export class MysqlPositions implements Positions {
  constructor(
    private readonly connection: ConnectionOptions,
    private readonly settings: CaptureSettings,
  ) {}

  placeOf(saved: Checkpoint): Place {
    const { binlog } = (saved as MysqlCheckpoint).position;
    const transactionIds = (binlog.byGtid && binlog.gtids) || undefined;
    return { location: describeLocation(binlog), transactionIds };
  }

  unfinishedIn(saved: Checkpoint): string[] {
    const { snapshot, backfill } = (saved as MysqlCheckpoint).position;
    return [...(snapshot ? ['snapshot'] : []), ...(backfill ? ['backfill'] : [])];
  }

  standingOf(saved: Checkpoint): Promise<Standing> {
    const position = (saved as MysqlCheckpoint).position.binlog;
    return this.connected(position, async (binlog) => {
      const refusal = await refusalOf(binlog, position);
      if (refusal) throw refusal;
      return standingOf(binlog, position);
    });
  }

  async planMove(checkpoint: Checkpoint | undefined, target: MoveTarget): Promise<Move> {
    const { mode } = this.settings.snapshot;
    if (mode === 'always' || mode === 'initial_only') {
      throw new FatalError(
        `With snapshot.mode=${mode}, capture does not stream from a saved position.`,
        'Set debezium.source.snapshot.mode=initial.',
      );
    }
    const saved = checkpoint as MysqlCheckpoint | undefined;
    return this.connected(saved?.position.binlog, async (binlog) => {
      const origin = { saved, refusal: saved && (await refusalOf(binlog, saved.position.binlog)) };
      if (target.kind !== 'checkpoint')
        return moveTo(binlog, origin, await resolveTarget(binlog, target, usablePosition(origin)));
      const earlier = target.checkpoint as MysqlCheckpoint;
      const refusal = await refusalOf(binlog, earlier.position.binlog);
      if (!refusal) return returnTo(binlog, origin, earlier);
      const problem = `Capture will not be able to carry on from there. ${refusal.problem}`;
      return { server: binlog.server.toString(), checkpoint: earlier, warnings: [{ problem }] };
    });
  }

  /** To the server that capture would choose or, if all refuse the position, to the first. */
  private async connected<T>(
    position: BinlogPosition | undefined,
    use: (binlog: Binlog) => Promise<T>,
  ): Promise<T> {
    const connections = new AbortController();
    const choose = (from?: BinlogPosition) =>
      chooseServer(this.connection, from, connections.signal);
    try {
      const { server, session } = await choose(position).catch((error: unknown) => {
        if (isRefusal(error)) return choose();
        throw error;
      });
      const charsets = await server.charsets(session);
      await this.settings.records.rowFilters.learn(server, session);
      session.close();
      return await use(await Binlog.open({ ...this.settings, server, charsets }));
    } catch (error) {
      if (error instanceof NoServerYet) throw undecided(error);
      throw error instanceof ConnectionLost ? unreachable(error) : error;
    } finally {
      connections.abort();
    }
  }
}

/** Undefined if the server can carry on from the position. */
async function refusalOf(
  binlog: Binlog,
  position: BinlogPosition,
): Promise<FatalError | undefined> {
  const { server } = binlog;
  try {
    await server.withSession((session) => verifyPosition(server, session, position));
  } catch (error) {
    if (isRefusal(error)) return error;
    throw error;
  }
  const { file, fileCreated } = position;
  if (binlog.goesByGtid(position) || fileCreated === undefined) return undefined;
  if (fileCreated === (await binlog.createdAt(file))) return undefined;
  return new PositionGone(`${file} has been replaced by a new file of that name`);
}

function isRefusal(error: unknown): error is PositionGone | WrongServer {
  return error instanceof PositionGone || error instanceof WrongServer;
}

function undecided({ refusal }: NoServerYet): FatalError {
  return new FatalError(
    `${refusal.problem} Another server, which may have the position, does not answer.`,
    'Start that one, or take it out of debezium.source.database.hostname.',
  );
}
