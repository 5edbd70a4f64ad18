// From what the operator asked for to a boundary between transactions.
import { FatalError } from '../../../errors.js';
import type { MoveTarget } from '../../positions.js';
import type { GtidSet } from '../binlog/gtid-set.js';
import type { Transaction } from '../binlog/transactions.js';
import { describeLocation, type BinlogPosition } from '../position.js';
import { endOf, FIRST_OFFSET, timeOf, type Binlog } from './binlog.js';

const LOCATION = /^(?:.*\/)?([^/\s]+?)\s*[:\s]\s*(\d+)$/;
const MYSQL_GTIDS = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}(?:(?::[a-z_]\w*)?:\d+(?:-\d+)?)+$/i;
const MARIADB_GTID = /^\d+-\d+-\d+$/;
const USE_EARLIEST = 'With --earliest, capture starts at the oldest change that is left.';

export async function resolveTarget(
  binlog: Binlog,
  target: Exclude<MoveTarget, { kind: 'checkpoint' }>,
  saved: BinlogPosition | undefined,
): Promise<BinlogPosition> {
  switch (target.kind) {
    case 'earliest':
      return seek(binlog, await binlog.oldestReadableFile(), () => false);
    case 'latest':
      return seek(binlog, binlog.end.file, () => true);
    case 'next':
      return afterNext(binlog, saved);
    case 'location':
      return atLocation(binlog, target.text.trim());
    case 'transactionIds':
      return afterGtids(binlog, parseGtids(binlog, target.text));
    case 'time':
      return atTime(binlog, target.time);
  }
}

/** The boundary before the first transaction, from that file on, that is not to be passed. */
async function seek(
  binlog: Binlog,
  firstFile: string,
  passes: (transaction: Transaction) => boolean,
): Promise<BinlogPosition> {
  const { server } = binlog;
  const gtids = await binlog.gtidsBefore(firstFile);
  let next: Transaction | undefined;
  await binlog.walk({ file: firstFile, offset: FIRST_OFFSET }, binlog.end, ({ transaction }) => {
    if (!passes(transaction)) next = transaction;
    else if (transaction.opening?.gtid) gtids.add(transaction.opening.gtid);
    return !next;
  });
  const { file, offset } = next ?? binlog.end;
  return {
    server: server.identity,
    file,
    offset,
    fileCreated: await binlog.createdAt(file),
    gtids: gtids.toString(),
    byGtid: server.usesGtids,
  };
}

async function afterNext(
  binlog: Binlog,
  saved: BinlogPosition | undefined,
): Promise<BinlogPosition> {
  if (!saved)
    throw new FatalError(
      'No position in this binlog is saved, so no transaction is next.',
      USE_EARLIEST,
    );
  const isDelivered = binlog.precedes(saved);
  let undelivered = 0;
  const position = await seek(
    binlog,
    await binlog.fileOf(saved),
    (transaction) => isDelivered(transaction) || ++undelivered === 1,
  );
  if (undelivered === 0) throw new FatalError('There is no transaction after the saved position.');
  return position;
}

async function atLocation(binlog: Binlog, text: string): Promise<BinlogPosition> {
  const { end, oldestFile } = binlog;
  const [, file, digits] = LOCATION.exec(text) ?? [text, text, FIRST_OFFSET];
  const offset = Number(digits);
  const size = file === end.file ? end.offset : binlog.files[binlog.indexOf(file!)]?.size;
  if (file === undefined || size === undefined) {
    throw new FatalError(
      `The server has no binlog file ${file}; it has ${oldestFile} to ${end.file}.`,
      `Give a file and an offset, such as ${describeLocation(end)}. ${USE_EARLIEST}`,
    );
  }
  if (offset > size) {
    throw new FatalError(`${file}:${offset} is beyond the end of that file, ${file}:${size}.`);
  }
  return seek(binlog, file, (transaction) => {
    if (transaction.file !== file || transaction.offset >= offset) return false;
    if (transaction.endOffset <= offset) return true;
    throw new FatalError(
      `${file}:${offset} is inside a transaction.`,
      `Give ${describeLocation(transaction)} to deliver that transaction, or ${describeLocation(endOf(transaction))} to start after it.`,
    );
  });
}

function parseGtids({ server }: Binlog, text: string): GtidSet {
  if (!server.usesGtids) {
    throw new FatalError(
      `${server.connector.address} has gtid_mode=${server.variables.gtid_mode}.`,
      'Give a file and offset, or a time.',
    );
  }
  // The mysql client prints the line breaks of a long set as \n.
  const items = text.replace(/\\n|\s/g, '').split(',');
  const domains = new Set(items.map((item) => Number.parseInt(item)));
  const isBackwards = (item: string): boolean =>
    [...item.matchAll(/:(\d+)-(\d+)/g)].some(([, first, last]) => BigInt(first!) > BigInt(last!));
  const isValid = server.isMariaDb
    ? items.every((item) => MARIADB_GTID.test(item)) && domains.size === items.length
    : items.every((item) => MYSQL_GTIDS.test(item) && !isBackwards(item));
  if (isValid) return server.gtidSet(items.join());
  throw new FatalError(
    `"${text}" is not a GTID set of ${server.isMariaDb ? 'MariaDB' : 'MySQL'}.`,
    server.isMariaDb
      ? 'Give the last transaction of each domain, such as 0-1-42.'
      : `Give all transactions before the position, such as ${server.identity}:1-42.`,
  );
}

async function afterGtids(binlog: Binlog, wanted: GtidSet): Promise<BinlogPosition> {
  const { server } = binlog;
  const file = await binlog.fileOfGtids(wanted);
  if (file === undefined) {
    throw new FatalError(
      `The binlog begins after ${(await binlog.gtidsBefore(binlog.oldestFile)).toString()}, and the set lacks some of those.`,
      `Give all transactions before the position. ${USE_EARLIEST}`,
    );
  }
  const position = await seek(
    binlog,
    file,
    ({ opening }) => !opening?.gtid || wanted.has(opening.gtid),
  );
  // By their text, as MariaDB's sets compare only sequence numbers.
  const itemsOf = (set: string): string => set.split(',').sort().join();
  if (itemsOf(position.gtids) === itemsOf(wanted.toString())) return position;
  const isAtEnd = binlog.bytesBetween(position, binlog.end) === 0;
  const reached = position.gtids || 'no transaction';
  throw new FatalError(
    isAtEnd
      ? `${server.connector.address} has not logged all of ${wanted.toString()}: its binlog ends after ${reached}.`
      : `No point in the binlog has exactly ${wanted.toString()} before it: the set fits up to ${describeLocation(position)}, which is after ${reached}.`,
    'Give all transactions before the position and no others; or a file and offset.',
  );
}

async function atTime(binlog: Binlog, time: number): Promise<BinlogPosition> {
  const second = Math.floor(time / 1000);
  const print = (millis: number): string => new Date(millis).toISOString();
  if (second * 1000 > binlog.now) {
    throw new FatalError(
      `${print(time)} is in the future: the server's clock says ${print(binlog.now)}.`,
      'With --latest, capture starts at the end of the binlog.',
    );
  }
  // One that began in that very second may follow a file with some of the second's transactions.
  const file = await binlog.lastFileWhere(async (each) => (await binlog.createdAt(each)) < second);
  if (file === undefined) {
    const began = (await binlog.createdAt(binlog.oldestFile)) * 1000;
    throw new FatalError(
      `The binlog does not reach back before ${print(time)}: its oldest file was begun at ${print(began)}.`,
      USE_EARLIEST,
    );
  }
  return seek(binlog, file, (transaction) => {
    const isExact = transaction.opening?.commitMicros !== undefined;
    return timeOf(transaction) < (isExact ? time : second * 1000);
  });
}
