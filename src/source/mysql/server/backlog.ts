import type { BinlogLocation, BinlogPosition } from '../position.js';
import type { BinlogFile, Server } from './server.js';
import type { Session } from './session.js';

/**
 * The bytes of binlog between the position and the server's end, for two cheap queries. Undefined
 * if the position's file has been purged, or is another server's.
 */
export async function backlogBytes(
  server: Server,
  session: Session,
  position: Pick<BinlogPosition, 'server' | 'file' | 'offset'>,
): Promise<number | undefined> {
  if (position.server !== server.identity) return undefined;
  // Not `binlogEnd`, for which MariaDB reads the whole file; nor the last file's size, which counts
  // a header that no offset does if it is encrypted.
  const [[file, offset] = []] = await session.query(server.binlogStatusSql);
  const end = { file: file ?? '', offset: Number(offset) };
  const bytes = bytesBetween(await server.binlogFiles(session), position, end);
  return bytes === undefined ? undefined : Math.max(bytes, 0);
}

/** Negative if `to` comes first. Undefined unless both are in one of the files. */
export function bytesBetween(
  files: readonly BinlogFile[],
  from: BinlogLocation,
  to: BinlogLocation,
): number | undefined {
  const [start, end] = [bytesBefore(files, from), bytesBefore(files, to)];
  return start === undefined || end === undefined ? undefined : end - start;
}

function bytesBefore(files: readonly BinlogFile[], at: BinlogLocation): number | undefined {
  let bytes = at.offset;
  for (const { file, size } of files) {
    if (file === at.file) return bytes;
    bytes += size;
  }
  return undefined;
}
