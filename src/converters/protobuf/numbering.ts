import type { ProtoField, ProtoMessage } from './proto-file.js';

/** Protobuf keeps these numbers for itself. */
const [FIRST_FORBIDDEN, LAST_FORBIDDEN] = [19_000, 19_999];

/** Fields of one name may share a number only if a reader of either can read both. */
function identityOf({ name, label, type }: Omit<ProtoField, 'number'>): string {
  const wire = /^(?:int32|int64|bool)$/.test(type) ? 'varint' : type.replace(/.*\./, '');
  return `${name} ${wire} ${label === 'repeated'}`;
}

/**
 * Numbers one message's fields from all its registered versions. The latest alone would not do:
 * after a crash, rows from before an ALTER come again, and must leave no mark on the numbers.
 */
export class Numbering {
  private readonly known = new Map<string, number>();
  private readonly used = new Set<number>();
  private readonly given = new Set<number>();

  /** Newest first, which wins where another program has given a number two meanings. */
  constructor(history: readonly ProtoMessage[]) {
    const claimed = new Set<number>();
    for (const { fields, reserved } of history) {
      for (const field of fields) {
        const identity = identityOf(field);
        if (!this.known.has(identity) && !claimed.has(field.number)) {
          this.known.set(identity, field.number);
        }
        claimed.add(field.number);
        this.used.add(field.number);
      }
      for (const number of reserved) this.used.add(number);
    }
  }

  numberOf(field: Omit<ProtoField, 'number'>): number {
    let number = this.known.get(identityOf(field));
    if (number === undefined) {
      number = Math.max(0, ...this.used) + 1;
      if (number === FIRST_FORBIDDEN) number = LAST_FORBIDDEN + 1;
      this.used.add(number);
    }
    this.given.add(number);
    return number;
  }

  /** Those that had a meaning once, and have none now. */
  reserved(): number[] {
    return [...this.used].filter((number) => !this.given.has(number)).sort((a, b) => a - b);
  }
}

/** The versions of a field's message type, given those of the message that declares it. */
export function nestedHistory(history: readonly ProtoMessage[], name: string): ProtoMessage[] {
  return history.flatMap(({ nested }) => nested.filter((message) => message.name === name));
}

/** Whether a registered message says all that ours does. `exact`: and has no other field. */
export function describes(registered: ProtoMessage, ours: ProtoMessage, exact: boolean): boolean {
  if (exact && (registered.name !== ours.name || registered.fields.length !== ours.fields.length)) {
    return false;
  }
  return ours.fields.every((field) => {
    const other = registered.fields.find(({ name }) => name === field.name);
    if (other?.number !== field.number || other.label !== field.label) return false;
    if (exact && Object.entries(field.params).some(([key, value]) => other.params[key] !== value)) {
      return false;
    }
    const [inner] = nestedHistory([ours], field.type);
    if (!inner) return other.type === field.type;
    const [otherInner] = nestedHistory([registered], other.type.replace(/.*\./, ''));
    return otherInner !== undefined && describes(otherInner, inner, exact);
  });
}
