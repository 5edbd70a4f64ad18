// The cell of a partial JSON update: a list of operation, path and, unless it removes, a value.
import { damagedJson } from './format.js';
import { JsonReader, type StoredValue } from './reader.js';

/** A key as UTF-8, or an index. A negative index counts from the end: -1 is `last`. */
export type PathLeg = Buffer | number;

export type JsonDiff =
  | {
      readonly operation: 'replace' | 'insert';
      readonly path: PathLeg[];
      readonly value: StoredValue;
    }
  | { readonly operation: 'remove'; readonly path: PathLeg[] };

const OPERATIONS = ['replace', 'insert', 'remove'] as const;

/** By the first byte of a length-encoded integer, how many bytes follow it. */
const LONG_LENGTHS: Readonly<Record<number, number>> = { 0xfc: 2, 0xfd: 3, 0xfe: 8 };

export function readDiffs(cell: Buffer): JsonDiff[] {
  const reader = new JsonReader(cell, cell.length);
  const diffs: JsonDiff[] = [];
  let at = 0;

  /** Moves past a length and that many bytes, and returns where those start. */
  function skipField(): number {
    const lengthBytes = LONG_LENGTHS[cell[at]!] ?? 0;
    const start = at + 1 + lengthBytes;
    if (start >= cell.length) throw damagedJson('a partial update is cut short');
    at =
      start + (lengthBytes === 0 ? cell[at]! : cell.readUIntLE(at + 1, Math.min(lengthBytes, 6)));
    if (at === start || at > cell.length) throw damagedJson('a partial update is cut short');
    return start;
  }

  while (at < cell.length) {
    const operation = OPERATIONS[cell[at++]!];
    if (!operation) throw damagedJson('a partial update has an unknown operation');
    const pathStart = skipField();
    const path = parsePath(cell.toString('latin1', pathStart, at));
    if (operation === 'remove') {
      diffs.push({ operation, path });
    } else {
      const start = skipField();
      diffs.push({
        operation,
        path,
        value: { reader, type: cell[start]!, at: start + 1, limit: at },
      });
    }
  }
  return diffs;
}

const LEG = /\[(\d+)\]|\[last(?:-(\d+))?\]|\.("[^"\\]*(?:\\.[^"\\]*)*")|\.([^."[]+)/y;

/** `text` has a character for each byte, so that keys come through whatever they hold. */
function parsePath(text: string): PathLeg[] {
  if (text[0] !== '$') throw unreadablePath();
  const legs: PathLeg[] = [];
  for (LEG.lastIndex = 1; LEG.lastIndex < text.length;) {
    const match = LEG.exec(text);
    if (!match) throw unreadablePath();
    const [, index, beforeLast = 0, quotedKey, plainKey] = match;
    const key = quotedKey === undefined ? plainKey : unquote(quotedKey);
    if (key !== undefined) legs.push(Buffer.from(key, 'latin1'));
    else legs.push(index === undefined ? -1 - Number(beforeLast) : Number(index));
  }
  return legs;
}

function unquote(literal: string): string {
  try {
    return JSON.parse(literal) as string;
  } catch {
    // The parser's own message would quote the key.
    throw unreadablePath();
  }
}

function unreadablePath(): Error {
  return damagedJson('a partial update has an unreadable path');
}
