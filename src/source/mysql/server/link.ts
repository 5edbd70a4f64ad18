import type { SourceLink } from '../../observer.js';
import { describeLocation, type MysqlCheckpoint } from '../position.js';
import { backlogBytes } from './backlog.js';
import type { Server } from './server.js';

export function linkTo(server: Server): SourceLink {
  const positionOf = (checkpoint: unknown) => (checkpoint as MysqlCheckpoint).position.binlog;
  return {
    server: server.toString(),
    describe: (checkpoint) => describeLocation(positionOf(checkpoint)),
    backlogBytes: (checkpoint) =>
      server.withSession((session) => backlogBytes(server, session, positionOf(checkpoint))),
  };
}
