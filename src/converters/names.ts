// Avro and Protobuf allow the same names: ASCII letters, digits and `_`, with no digit first.
import { FatalError } from '../errors.js';

/** As Debezium's `avro` adjustment mode would make it. */
export function plainName(name: string): string {
  return name.replace(/\W/g, '_').replace(/^(?=\d|$)/, '_');
}

export function plainFullName(name: string): string {
  return name.split('.').map(plainName).join('.');
}

/** Notices two names that have become one. */
export class NameScope {
  private readonly originals = new Map<string, string>();

  constructor(private readonly kind: 'field' | 'schema') {}

  claim(original: string, adjusted: string): void {
    const other = this.originals.get(adjusted) ?? original;
    this.originals.set(adjusted, other);
    if (other === original) return;
    throw new FatalError(
      `The ${this.kind} names "${other}" and "${original}" become the same in this format.`,
      `Set debezium.source.${this.kind}.name.adjustment.mode=avro_unicode, or rename one.`,
    );
  }
}
