import { open, readFile } from 'node:fs/promises';
import { unlessMissing } from '../durable-files.js';
import { damagedState, type OffsetEntry, type Stored } from './state.js';

// The offset file is Java's serialization of a HashMap<byte[], byte[]>, and so has one layout.
const MAP_START = Buffer.from('\xac\xed\x00\x05sr\x00\x11java.util.HashMap', 'latin1');
const ENTRY_COUNT_AT = 77;
const FIRST_ARRAY = Buffer.from('757200025b42acf317f8060854e00200007870', 'hex');
const LATER_ARRAY = Buffer.from('7571007e0002', 'hex');
const NULL = Buffer.from('70', 'hex');
const MAP_END = Buffer.from('78', 'hex');

export function offsetFile(path: string): Stored<OffsetEntry> {
  return {
    location: path,
    async *read() {
      const bytes = await unlessMissing(readFile(path));
      // Guides to Debezium have users create the file empty.
      if (bytes?.length) yield* entriesOf(bytes, path);
    },
  };
}

export function historyFile(path: string): Stored<string> {
  return {
    location: path,
    async *read() {
      const file = await unlessMissing(open(path));
      if (!file) return;
      try {
        // Not `readLines`, which would also split at a U+2028 in a comment.
        let rest = '';
        for await (const chunk of file.createReadStream({ encoding: 'utf8', autoClose: false })) {
          const lines = (rest + (chunk as string)).split('\n');
          rest = lines.pop()!;
          yield* lines;
        }
        yield rest;
      } finally {
        await file.close();
      }
    },
  };
}

function entriesOf(bytes: Buffer, path: string): OffsetEntry[] {
  let at = 0;
  const broken = (): Error => damagedState(path, `it is cut short or altered at byte ${at}`);
  const accept = (expected: Buffer): boolean => {
    const isThere = bytes.subarray(at, at + expected.length).equals(expected);
    if (isThere) at += expected.length;
    return isThere;
  };
  const take = (length: number): Buffer => {
    if (at + length > bytes.length) throw broken();
    return bytes.subarray(at, (at += length));
  };
  const text = (): string | null => {
    if (accept(NULL)) return null;
    if (!accept(FIRST_ARRAY) && !accept(LATER_ARRAY)) throw broken();
    return take(take(4).readUInt32BE()).toString();
  };

  if (!accept(MAP_START)) throw damagedState(path, 'it is not an offset file');
  take(ENTRY_COUNT_AT - at);
  const entries: OffsetEntry[] = [];
  for (let left = take(4).readUInt32BE(); left > 0; left--) {
    const [key, value] = [text(), text()];
    if (key !== null) entries.push([key, value]);
  }
  if (!accept(MAP_END) || at < bytes.length) throw broken();
  return entries;
}
