import { parseMariaDbGtids, type GtidSet } from '../binlog/gtid-set.js';
import { describeLocation, type BinlogPosition } from '../position.js';
import { PositionGone, WrongServer } from './errors.js';
import { START_OVER } from './remedies.js';
import type { Server } from './server.js';
import type { Session } from './session.js';

/** Throws unless this server's binlog carries on exactly from the position. */
export async function verifyPosition(
  server: Server,
  session: Session,
  position: BinlogPosition,
): Promise<void> {
  if (position.byGtid && server.usesGtids) await verifyGtids(server, session, position);
  else await verifyFile(server, session, position);
}

async function verifyGtids(
  server: Server,
  session: Session,
  position: BinlogPosition,
): Promise<void> {
  const { address } = server.connector;
  // MariaDB's GTIDs have no colons, and MySQL's always do.
  if (position.gtids !== '' && position.gtids.includes(':') === server.isMariaDb) {
    throw new WrongServer(
      `The saved position is not from a server like ${server.toString()}.`,
      `Connect to the original server, or ${START_OVER}`,
    );
  }
  const ours = server.gtidSet(position.gtids);
  const delivered = `${position.gtids},${position.partial?.gtid ?? ''}`;
  const lacking = server.isMariaDb
    ? await lackingOnMariaDb(session, delivered)
    : server.gtidSet(delivered).minus(await loggedOnMysql(server, session, position));
  if (lacking) {
    throw new WrongServer(
      `${address} lacks transactions that have been delivered: ${lacking}.`,
      `Connect to a server that has them. If they are lost, ${START_OVER}`,
    );
  }
  const purged = await purgedGtids(server, session);
  const gap = server.gtidSet(purged).minus(ours);
  if (gap) {
    throw new PositionGone(
      server.isMariaDb
        ? `the transactions after ${position.gtids || 'the first'} and up to ${gap} have been purged`
        : `the transactions ${gap} have been purged`,
    );
  }
  await verifyTail(server, session, position, server.gtidSet(delivered), purged);
}

/**
 * Unless sync_binlog=1, a power cut can take transactions that we have read off the end of a file.
 * The server then gives their GTIDs to new ones, which it would never send us.
 */
async function verifyTail(
  server: Server,
  session: Session,
  position: BinlogPosition,
  delivered: GtidSet,
  purged: string,
): Promise<void> {
  if (position.server !== server.identity) return;
  const files = await server.binlogFiles(session);
  const index = files.findIndex(({ file }) => file === position.file);
  const [ours, next] = [files[index], files[index + 1]];
  const { partial } = position;
  const endsInside = partial?.server === server.identity && partial.file === position.file;
  if (!ours || !next || (ours.size >= position.offset && !endsInside)) return;
  const unlogged = delivered.minus(await server.gtidsBefore(session, next.file));
  // What it had replicated, it fetches again; and what MySQL counts as purged, its engine kept.
  const lost = server
    .gtidSet(unlogged)
    .minus(server.gtidSet(purged))
    .split(',')
    .filter((gtids) =>
      server.isMariaDb
        ? gtids.split('-')[1] === server.variables.server_id
        : gtids.startsWith(server.identity),
    );
  if (lost.length === 0) return;
  throw new WrongServer(
    `${server.connector.address} has lost the end of ${ours.file}, with transactions that have been delivered: ${lost.join()}.`,
    `With sync_binlog=1 on the server, a power cut cannot cause this. For now, ${START_OVER}`,
  );
}

/** What we read from this very server may still be committing, as when it waits for a replica. */
async function loggedOnMysql(
  server: Server,
  session: Session,
  position: BinlogPosition,
): Promise<GtidSet> {
  const isOurs = position.server === server.identity;
  // In this order, so that one that ends in between is not missed.
  const owned = isOurs ? await session.value('SELECT @@GLOBAL.gtid_owned') : undefined;
  const executed = await session.value('SELECT @@GLOBAL.gtid_executed');
  return server.gtidSet([owned?.replace(/#\d+/g, ''), executed].filter(Boolean).join());
}

/**
 * By each writer's last transaction: a replica that was promoted too early soon has our sequence
 * numbers too, but for transactions of its own.
 */
async function lackingOnMariaDb(session: Session, delivered: string): Promise<string> {
  const known = await session.value("SELECT CONCAT(@@gtid_binlog_state, ',', @@gtid_slave_pos)");
  const held = parseMariaDbGtids(known ?? '');
  return parseMariaDbGtids(delivered)
    .filter(
      (ours) =>
        !held.some(({ origin, sequence }) => origin === ours.origin && sequence >= ours.sequence),
    )
    .map(({ text }) => text)
    .join();
}

async function purgedGtids(server: Server, session: Session): Promise<string> {
  if (!server.isMariaDb) return (await session.value('SELECT @@GLOBAL.gtid_purged')) ?? '';
  const [oldest] = await server.binlogFiles(session);
  return (await server.gtidsBefore(session, oldest!.file)).toString();
}

async function verifyFile(
  server: Server,
  session: Session,
  position: BinlogPosition,
): Promise<void> {
  const { address } = server.connector;
  if (position.server !== server.identity) {
    throw new WrongServer(
      `The saved position ${describeLocation(position)} is in the binlog of server ${position.server}, and ${address} is server ${server.identity}.`,
      'Without GTIDs a position means nothing on another server. Connect to the original, or ' +
        'carry on from before the switch with `tailrace position set --time`; gtid_mode=ON makes ' +
        'failover automatic.',
    );
  }
  const files = await server.binlogFiles(session);
  const size = files.find(({ file }) => file === position.file)?.size;
  if (size === undefined) {
    throw new PositionGone(
      `it is ${describeLocation(position)}, and the oldest file is now ${files[0]?.file}`,
    );
  }
  if (size < position.offset) {
    throw new WrongServer(
      `${address} lacks transactions that have been delivered: the saved position is ${describeLocation(position)}, and that file ends at ${size}.`,
      `Its binlog was reset, or lost its end in a crash: ${START_OVER}`,
    );
  }
}
