// The records of a state topic, all in partition 0. Each key is `<pipeline>/<part>`:
//   checkpoint    the head, as in every store
//   schemas/<n>   the schemas document, gzipped and cut to fit a message
//   lease         the state store's claim
//   writer        the process that last opened the exactly-once topic
// The parts that change together are written in one transaction.
import { gunzipSync, gzipSync } from 'node:zlib';
import { messageOf } from '../../errors.js';
import { damaged } from '../format.js';
import type { StoredState } from '../leased/backend.js';

/** By the part's name. Null deletes one. */
export type Changes = ReadonlyMap<string, Buffer | null>;
type Parts = ReadonlyMap<string, Buffer>;

const HEAD = 'checkpoint';
/** Half of what a topic takes by default. */
const PIECE_BYTES = 512 << 10;

const pieceName = (index: number): string => `schemas/${index}`;

export function hasSchemas(parts: Parts, checksum: string): boolean {
  return parts.has(pieceName(0)) && (parts.get(HEAD)?.includes(checksum) ?? false);
}

export function readState(parts: Parts, location: string): StoredState {
  const pieces: Buffer[] = [];
  for (let piece; (piece = parts.get(pieceName(pieces.length)));) pieces.push(piece);
  try {
    const schemas = pieces.length > 0 ? gunzipSync(Buffer.concat(pieces)).toString() : undefined;
    return { head: parts.get(HEAD)?.toString(), schemas };
  } catch (error) {
    throw damaged(location, `its schemas cannot be unpacked (${messageOf(error)})`);
  }
}

/** Without a head, all state is deleted. Without schemas, the stored ones stay. */
export function stateChanges(parts: Parts, { head, schemas }: StoredState): Changes {
  const changes = new Map<string, Buffer | null>();
  if (head === undefined || schemas !== undefined) {
    for (const name of parts.keys()) if (name.startsWith('schemas/')) changes.set(name, null);
  }
  const packed = schemas === undefined ? Buffer.alloc(0) : gzipSync(schemas, { level: 1 });
  for (let at = 0; at < packed.length; at += PIECE_BYTES) {
    changes.set(pieceName(at / PIECE_BYTES), packed.subarray(at, at + PIECE_BYTES));
  }
  return changes.set(HEAD, head === undefined ? null : Buffer.from(head));
}

export function readJson<T>(parts: Parts, name: string, location: string): T | undefined {
  const bytes = parts.get(name);
  try {
    return bytes && (JSON.parse(bytes.toString()) as T);
  } catch {
    throw damaged(location, `its ${name} record is not valid JSON`);
  }
}

export function jsonChange(name: string, value: object): Changes {
  return new Map([[name, Buffer.from(JSON.stringify(value))]]);
}
