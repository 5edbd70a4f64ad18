import { readableJson } from '../../engine/describe.js';
import { required, type Schema, type Struct, type Value } from '../../record/schema.js';
import { readField } from '../../record/values.js';
import type { Form } from './copy.js';
import { ABSENT, DigestSum } from '../tally/digest.js';
import { isAt, isNull, isObject, nextMember, objectEnd } from './json-scan.js';
import { valueEnd, valueStart } from './json-scan.js';

const STRING = required('string');

interface Node {
  /** With its quotes. */
  readonly name: Buffer;
  /** Set if the value is compared. */
  readonly tag?: number;
  /** The value that marks a deletion. */
  readonly marker?: Buffer;
  /** Set if anything inside matters. */
  readonly members?: readonly Node[];
}

export function quoted(name: string): string {
  return readableJson(STRING, name);
}

function pathTo(parent: string, name: string): string {
  const part = /^\w+$/.test(name) ? name : JSON.stringify(name);
  return parent === '' ? part : `${parent}.${part}`;
}

/** Every field that is no struct, as JSON. */
export function* leavesOf(
  schema: Schema,
  value: Value,
  path = '',
): Generator<[string, string | null]> {
  if (schema.type !== 'struct') yield [path, value === null ? null : readableJson(schema, value)];
  if (schema.type !== 'struct' || value === null) return;
  for (const [index, field] of schema.fields.entries()) {
    yield* leavesOf(field.schema, readField(value as Struct, index), pathTo(path, field.name));
  }
}

export function pathsOf(schema: Schema, path = ''): string[] {
  if (schema.type !== 'struct') return [path];
  return schema.fields.flatMap((field) => pathsOf(field.schema, pathTo(path, field.name)));
}

/**
 * Digests the row in a message. A null adds nothing and an unknown field is passed over, so a
 * message stays right when a column is dropped, or added without a value.
 */
export class JsonForm {
  /** How many compared fields the last message had, nulls included. */
  fieldsFound = 0;
  private readonly root: Node;
  private readonly sum = new DigestSum();
  private isMarked = false;

  constructor({ sample, compared, marker }: Form) {
    const tags = new Map(compared.map((path, index) => [path, index]));
    const nodeOf = (name: string, schema: Schema, path: string): Node => {
      const members =
        schema.type === 'struct'
          ? schema.fields.map((field) => nodeOf(field.name, field.schema, pathTo(path, field.name)))
          : [];
      const matters = members.some((node) => node.tag !== undefined || node.marker || node.members);
      return {
        name: Buffer.from(quoted(name)),
        tag: tags.get(path),
        marker: path === marker?.path ? Buffer.from(marker.text) : undefined,
        members: matters ? members : undefined,
      };
    };
    this.root = nodeOf('', sample.valueSchema!, '');
  }

  digest(bytes: Buffer, start: number, end: number): number {
    if (isNull(bytes, start)) return ABSENT;
    this.isMarked = false;
    this.fieldsFound = 0;
    this.read(this.root, bytes, start, end);
    const row = this.sum.takeRow();
    return this.isMarked ? ABSENT : row;
  }

  /** Returns the end of the value. */
  private read({ members, tag, marker }: Node, bytes: Buffer, start: number, end: number): number {
    if (members && isObject(bytes, start)) return this.readMembers(members, bytes, start, end);
    const stop = valueEnd(bytes, start, end);
    if (tag !== undefined) {
      this.fieldsFound++;
      if (!isNull(bytes, start)) this.sum.addBytes(tag, bytes, start, stop);
    } else if (marker && stop - start === marker.length && isAt(bytes, start, marker)) {
      this.isMarked = true;
    }
    return stop;
  }

  private readMembers(members: readonly Node[], bytes: Buffer, start: number, end: number): number {
    let at = start;
    for (let index = 0, name; (name = nextMember(bytes, at, end)) >= 0; index++) {
      if (!members[index] || !isAt(bytes, name, members[index]!.name)) {
        index = indexAt(members, bytes, name);
      }
      const node = members[index];
      const nameEnd = node ? name + node.name.length : valueEnd(bytes, name, end);
      const value = valueStart(bytes, nameEnd, end);
      at = node ? this.read(node, bytes, value, end) : valueEnd(bytes, value, end);
    }
    return objectEnd(bytes, at, end);
  }
}

function indexAt(members: readonly Node[], bytes: Buffer, at: number): number {
  return members.findIndex(({ name }) => isAt(bytes, at, name));
}
