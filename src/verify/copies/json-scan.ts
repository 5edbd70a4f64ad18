// Finds the parts of a JSON text without parsing them, so that no digit of a number is lost. Text
// that is not JSON gives parts that match nothing; it never throws.
const [QUOTE, BACKSLASH, COMMA, COLON, SPACE] = [0x22, 0x5c, 0x2c, 0x3a, 0x20];
const [OPEN_OBJECT, CLOSE_OBJECT, OPEN_ARRAY, CLOSE_ARRAY] = [0x7b, 0x7d, 0x5b, 0x5d];
const NULL = Buffer.from('null');
const SCHEMA_STARTS = ['{"schema":{"type":', '{"schema":null,"payload":'].map((text) =>
  Buffer.from(text),
);
const SCHEMA_AT = '{"schema":'.length;
const PAYLOAD_NAME = Buffer.from(',"payload":');

export function isAt(bytes: Buffer, at: number, wanted: Buffer): boolean {
  for (let i = 0; i < wanted.length; i++) if (bytes[at + i] !== wanted[i]) return false;
  return true;
}

export function isNull(bytes: Buffer, at: number): boolean {
  return isAt(bytes, at, NULL);
}

export function isObject(bytes: Buffer, at: number): boolean {
  return bytes[at] === OPEN_OBJECT;
}

/** From an object's opening brace or the end of a member: the next member's name, or -1. */
export function nextMember(bytes: Buffer, from: number, end: number): number {
  let at = from;
  while (at < end && bytes[at] !== QUOTE && bytes[at] !== CLOSE_OBJECT) at++;
  return at < end && bytes[at] === QUOTE ? at : -1;
}

/** From the end of an object's last member. */
export function objectEnd(bytes: Buffer, from: number, end: number): number {
  let at = from;
  while (at < end && bytes[at] !== CLOSE_OBJECT) at++;
  return Math.min(at + 1, end);
}

/** From the end of a member's name. */
export function valueStart(bytes: Buffer, from: number, end: number): number {
  let at = from;
  while (at < end && (bytes[at] === COLON || bytes[at]! <= SPACE)) at++;
  return at;
}

export function valueEnd(bytes: Buffer, start: number, end: number): number {
  let depth = 0;
  for (let at = start; at < end;) {
    const byte = bytes[at++]!;
    if (byte === QUOTE) {
      while (at < end && bytes[at] !== QUOTE) at += bytes[at] === BACKSLASH ? 2 : 1;
      at++;
      if (depth === 0) return Math.min(at, end);
    } else if (byte === OPEN_OBJECT || byte === OPEN_ARRAY) {
      depth++;
    } else if (byte === CLOSE_OBJECT || byte === CLOSE_ARRAY) {
      if (--depth <= 0) return depth === 0 ? at : at - 1;
    } else if (depth === 0 && (byte === COMMA || byte <= SPACE)) {
      return at - 1;
    }
  }
  return end;
}

/** An object's members as text, by their names with the quotes on. */
export function membersOf(bytes: Buffer, start: number, end: number): Map<string, string> {
  const members = new Map<string, string>();
  for (let at = start, name; (name = nextMember(bytes, at, end)) >= 0;) {
    const nameEnd = valueEnd(bytes, name, end);
    const value = valueStart(bytes, nameEnd, end);
    at = valueEnd(bytes, value, end);
    members.set(bytes.toString('utf8', name, nameEnd), bytes.toString('utf8', value, at));
  }
  return members;
}

/** Finds what is inside `{"schema":…,"payload":…}`, or takes a text without that as it is. */
export class Payload {
  start = 0;
  end = 0;
  /** Messages in a row tend to have the same schema, which is most of their bytes. */
  private wrapper = Buffer.alloc(0);

  find(bytes: Buffer, start: number, end: number): this {
    this.start = start;
    this.end = end;
    if (!isAt(bytes, start, SCHEMA_STARTS[0]!) && !isAt(bytes, start, SCHEMA_STARTS[1]!)) {
      return this;
    }
    const known = start + this.wrapper.length;
    if (known === start || known > end || this.wrapper.compare(bytes, start, known) !== 0) {
      const schemaEnd = valueEnd(bytes, start + SCHEMA_AT, end);
      if (!isAt(bytes, schemaEnd, PAYLOAD_NAME)) return this;
      this.wrapper = Buffer.from(bytes.subarray(start, schemaEnd + PAYLOAD_NAME.length));
    }
    this.start += this.wrapper.length;
    this.end--;
    return this;
  }
}
