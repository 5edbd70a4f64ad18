// Debezium's offset points into the middle of things, and does not say which server it is from.
// Reading its file up to there gives a boundary between transactions, and shows whether it fits.
import { START_AFRESH } from '../../../state/debezium/state.js';
import { transactionsBetween } from '../binlog/rereading.js';
import type { GtidSet } from '../binlog/gtid-set.js';
import type { GroupingRules, Transaction } from '../binlog/transactions.js';
import type { BinlogLocation, BinlogPosition } from '../position.js';
import { WrongServer } from '../server/errors.js';
import type { Server } from '../server/server.js';
import type { Session } from '../server/session.js';
import { isFirstEver, type DebeziumOffset } from './offset.js';
import { progressIn } from './progress.js';

const FIRST_OFFSET = 4;
/** In place of an identity, where it is not known to be this one's. */
const UNKNOWN_SERVER = '"the one that Debezium read"';

/** One that this server cannot carry on from is returned too, for `verifyPosition` to explain. */
export async function locate(
  server: Server,
  session: Session,
  rules: GroupingRules,
  saved: DebeziumOffset,
): Promise<BinlogPosition> {
  const gtids = server.usesGtids ? saved.gtids : undefined;
  if (gtids?.includes(':') === server.isMariaDb) {
    throw new WrongServer(
      `Debezium's offset is not from a server like ${server.toString()}.`,
      `Connect to the server that Debezium read. ${START_AFRESH}`,
    );
  }
  const end = await endOf(server, session, saved.file);
  if (gtids === undefined) return byFile(server, session, rules, saved, end);
  return (end && (await byGtids(server, session, rules, saved, end))) ?? elsewhere(server, saved);
}

async function byFile(
  server: Server,
  session: Session,
  rules: GroupingRules,
  saved: DebeziumOffset,
  end: BinlogLocation | undefined,
): Promise<BinlogPosition> {
  const { file, offset } = saved;
  const asSaved = { server: server.identity, file, offset, gtids: '', byGtid: false };
  if (!end || end.offset < offset) return asSaved;
  const before = await server.gtidsBefore(session, file);
  const { boundary, next } = await scan(server, rules, end, before, (t) => t.endOffset <= offset);
  const progress = next && (await progressIn(server, rules, next, saved));
  const fits = progress ? progress.fits : saved.rows === 0;
  if (!fits) return { ...asSaved, server: UNKNOWN_SERVER };
  // On MySQL the next transactions may be from before GTIDs were turned on.
  const found = { ...boundary, gtids: before.toString(), byGtid: server.isMariaDb };
  return { ...asSaved, ...found, partial: progress?.partial };
}

/** Undefined if the first transaction that is missing lies in an earlier file. */
async function byGtids(
  server: Server,
  session: Session,
  rules: GroupingRules,
  saved: DebeziumOffset,
  end: BinlogLocation,
): Promise<BinlogPosition | undefined> {
  const delivered = server.gtidSet(saved.gtids!);
  const before = await server.gtidsBefore(session, saved.file);
  if (before.minus(delivered) !== '') return undefined;
  const only = delivered.toString();
  // See `isFirstEver`.
  const isCountedEarly = ({ opening, offset, endOffset }: Transaction): boolean =>
    opening?.gtid?.text === only &&
    offset <= saved.offset &&
    saved.offset < endOffset &&
    (offset < saved.offset || saved.events > 0 || isFirstEver(only));
  const { boundary, next } = await scan(server, rules, end, before, (transaction) => {
    const gtid = transaction.opening?.gtid;
    if (!gtid) return transaction.endOffset <= saved.offset;
    return server.gtidSet(gtid.text).minus(delivered) === '' && !isCountedEarly(transaction);
  });
  const progress = next && (await progressIn(server, rules, next, saved));
  if (!progress?.fits && isInDoubt(saved)) return undefined;
  return {
    server: server.identity,
    ...boundary,
    gtids: next && isCountedEarly(next) ? before.toString() : only,
    byGtid: true,
    partial: progress?.partial,
  };
}

/** Another server may have cut the open transaction into other events, so all of it is repeated. */
function elsewhere(server: Server, saved: DebeziumOffset): BinlogPosition {
  const { file, offset } = saved;
  const gtids = isInDoubt(saved) ? '' : server.gtidSet(saved.gtids!).toString();
  return { server: UNKNOWN_SERVER, file, offset, gtids, byGtid: true };
}

function isInDoubt({ gtids, events }: DebeziumOffset): boolean {
  return isFirstEver(gtids!) && events > 0;
}

/** Finds the file's first transaction that is not done, and adds those before it to `gtids`. */
async function scan(
  server: Server,
  rules: GroupingRules,
  end: BinlogLocation,
  gtids: GtidSet,
  isDone: (transaction: Transaction) => boolean,
): Promise<{ boundary: BinlogLocation; next?: Transaction }> {
  const { file } = end;
  let offset = FIRST_OFFSET;
  for await (const next of transactionsBetween(server.connector, rules, { file, offset }, end)) {
    if (!isDone(next)) return { boundary: { file, offset: next.offset }, next };
    if (next.opening?.gtid) gtids.add(next.opening.gtid);
    offset = next.endOffset;
  }
  return { boundary: { file, offset } };
}

async function endOf(
  server: Server,
  session: Session,
  file: string,
): Promise<BinlogLocation | undefined> {
  const end = await server.binlogEnd(session);
  if (end.file === file) return { file, offset: end.offset };
  const closed = (await server.binlogFiles(session)).find((each) => each.file === file);
  return closed && { file, offset: closed.size };
}
