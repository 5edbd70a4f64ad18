import { FatalError, messageOf } from '../../../errors.js';

/** The connection is gone or the server is not ready: connecting again may help. */
export class ConnectionLost extends Error {}

/** The connection looks open, but nothing comes over it. */
export class PeerSilent extends ConnectionLost {}

/** The server understood and said no. */
export class ServerError extends FatalError {
  constructor(
    readonly errno: number,
    readonly reason: string,
  ) {
    super(`The database server answered with error ${errno}: ${reason}`);
  }
}

/** The saved position is no longer in the server's binlog. */
export class PositionGone extends FatalError {
  constructor(gap: string) {
    super(
      `The server's binlog no longer reaches back to the saved position: ${gap}.`,
      'Those changes cannot be delivered. To take a new snapshot, which will not show rows that ' +
        'were deleted meanwhile, set debezium.source.snapshot.mode=when_needed. To go on ' +
        'without them, run `tailrace position set --earliest`. To prevent this, ' +
        'keep the binlog longer (binlog_expire_logs_seconds).',
    );
  }
}

/** This server's history is not the one that was delivered so far. */
export class WrongServer extends FatalError {}

/** The server has ended our stream for that of another reader with our server id. */
export class Displaced extends FatalError {}

/** For a connection that is lost before capture has begun, when nothing is retried. */
export function unreachable({ message }: ConnectionLost): FatalError {
  return new FatalError(
    `Cannot reach the database: ${message}.`,
    'Check that it is running, and debezium.source.database.hostname and .port.',
  );
}

const PASSING_ERRORS = new Set([
  1040, // too many connections
  1047, // a Galera node that is not ready
  1053, // shutting down
  1135, // no thread to be had
  1152, // connection aborted
  1158, // network read, write and their timeouts
  1159,
  1160,
  1161,
  1203, // too many connections for this user
  1226, // over this account's quota
  1317, // query killed
  1927, // connection killed
  2003, // a router that has no server yet
  3032, // offline mode
  3169, // session killed
  4031, // idle for too long
]);

/** Sorts what the driver throws into what is worth retrying and what is not. */
export function driverError(error: unknown): ConnectionLost | FatalError {
  const { code, errno, sqlMessage } = error as {
    code?: string;
    errno?: number;
    sqlMessage?: string;
  };
  // What the network causes has a code. The driver's own faults would recur at every attempt.
  if (code === undefined && errno === undefined && !/closed state/.test(messageOf(error))) {
    return new FatalError(`The database driver failed: ${messageOf(error)}.`, 'Please report it.', {
      cause: error,
    });
  }
  if (errno === undefined || sqlMessage === undefined || PASSING_ERRORS.has(errno)) {
    return new ConnectionLost(messageOf(error), { cause: error });
  }
  return new ServerError(errno, sqlMessage);
}

export function isServerError(error: unknown, ...errnos: number[]): error is ServerError {
  return error instanceof ServerError && errnos.includes(error.errno);
}
