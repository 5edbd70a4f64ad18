import type { ByteWriter } from '../../../bytes/byte-writer.js';
import { MYSQL_JSON } from '../../../bytes/json-dialects.js';
import { writeJsonString } from '../../../bytes/json-string.js';
import { readDiffs, type JsonDiff, type PathLeg } from './diffs.js';
import { damagedJson, isContainer, LITERAL, MAX_DEPTH } from './format.js';
import { COLON, COMMA, JsonReader, type StoredValue } from './reader.js';

/** Only the containers on the path of a diff are opened; all else is printed from its bytes. */
interface OpenContainer {
  /** Null in an array. */
  readonly keys: Buffer[] | null;
  readonly values: JsonNode[];
}

type JsonNode = StoredValue | OpenContainer;

const NULL_DOCUMENT = Buffer.of(LITERAL, 0);

/**
 * Appends the server's text for the binary JSON `before` once it has had a partial update.
 * `diffs` is that update's cell, without its length prefix.
 */
export function printPatchedJson(before: Buffer, diffs: Buffer, out: ByteWriter): void {
  const bytes = before.length > 0 ? before : NULL_DOCUMENT;
  const reader = new JsonReader(bytes, bytes.length);
  const holder: OpenContainer = {
    keys: null,
    values: [{ reader, type: bytes[0]!, at: 1, limit: bytes.length }],
  };
  for (const diff of readDiffs(diffs)) apply(diff, holder);
  printNode(holder.values[0]!, 0, out);
}

function apply(diff: JsonDiff, holder: OpenContainer): void {
  const { path } = diff;
  if (path.length > MAX_DEPTH) throw damagedJson('it is nested too deeply');
  let parent = holder;
  let index = 0;
  for (let step = 0; step < path.length; step++) {
    const leg = path[step]!;
    const container = openChild(parent, index);
    if (diff.operation === 'insert' && step === path.length - 1) {
      return insert(container, leg, diff.value);
    }
    // In a path, anything but an array stands for an array of just itself.
    if (container?.keys !== null && (leg === 0 || leg === -1)) continue;
    if (!container) throw misfit();
    parent = container;
    index = find(container, leg);
  }
  if (diff.operation === 'replace') {
    parent.values[index] = diff.value;
  } else {
    if (parent === holder) throw misfit();
    parent.keys?.splice(index, 1);
    parent.values.splice(index, 1);
  }
}

/** Null for a scalar. */
function openChild({ values }: OpenContainer, index: number): OpenContainer | null {
  const child = values[index]!;
  if ('values' in child) return child;
  return isContainer(child.type) ? (values[index] = child.reader.open(child)) : null;
}

function find(container: OpenContainer, leg: PathLeg): number {
  const index = placeOf(container, leg);
  const exists =
    typeof leg === 'number' ? container.values[index] : container.keys?.[index]?.equals(leg);
  if (!exists) throw misfit();
  return index;
}

function insert(container: OpenContainer | null, leg: PathLeg, value: StoredValue): void {
  if (!container) throw misfit();
  const index = Math.max(0, placeOf(container, leg));
  if (typeof leg !== 'number') {
    if (container.keys?.[index]?.equals(leg)) throw misfit();
    container.keys?.splice(index, 0, leg);
  }
  container.values.splice(index, 0, value);
}

/** Where a member is or would go. The server orders keys by length, and then by their bytes. */
function placeOf({ keys, values }: OpenContainer, leg: PathLeg): number {
  if (typeof leg === 'number') {
    if (keys) throw misfit();
    return leg < 0 ? values.length + leg : leg;
  }
  if (!keys) throw misfit();
  let low = 0;
  for (let high = keys.length; low < high;) {
    const middle = (low + high) >>> 1;
    const key = keys[middle]!;
    if ((key.length - leg.length || key.compare(leg)) < 0) low = middle + 1;
    else high = middle;
  }
  return low;
}

function printNode(node: JsonNode, depth: number, out: ByteWriter): void {
  if (!('values' in node)) return node.reader.print(node.type, node.at, node.limit, depth, out);
  const { keys, values } = node;
  out.byte(keys ? 0x7b : 0x5b);
  for (let index = 0; index < values.length; index++) {
    if (index > 0) out.fragment(COMMA);
    if (keys) {
      writeJsonString(out, MYSQL_JSON, keys[index]!, 0, keys[index]!.length);
      out.fragment(COLON);
    }
    printNode(values[index]!, depth + 1, out);
  }
  out.byte(keys ? 0x7d : 0x5d);
}

function misfit(): Error {
  return damagedJson('a partial update does not fit the value before it');
}
