import { rewrite } from '../../../config/java-replacement.js';
import type { TableName } from '../schema/definitions.js';
import type { NamingOptions } from './naming-options.js';

const LONGEST_TOPIC = 249;

/** A field that is added to every key of a table. */
export interface KeyTag {
  readonly name: string;
  readonly value: string;
}

/** The names of topics, schemas and fields. */
export class Naming {
  readonly prefix: string;
  readonly transactionTopic: string;
  readonly heartbeatTopic: string;
  readonly adjustsFields: boolean;

  constructor(private readonly options: NamingOptions) {
    const { prefix, delimiter, transactionPart, heartbeatPrefix, heartbeatName } = options;
    this.prefix = prefix;
    this.transactionTopic = prefix + delimiter + transactionPart;
    this.heartbeatTopic = heartbeatName ?? heartbeatPrefix + delimiter + prefix;
    this.adjustsFields = options.fieldAdjustment !== 'none';
  }

  topicOf(table: TableName): string {
    const { strategy, route, routeTo } = this.options;
    const written = this.writtenTopic(table);
    const topic = legalTopic(
      strategy.escapes ? written.replace(/[^a-zA-Z\d.-]/g, escape) : written,
    );
    return legalTopic((route && rewrite(topic, route, routeTo!)) || topic);
  }

  keyTagOf(table: TableName): KeyTag | undefined {
    const { route, tagsKeys, tagName, tagRoute, tagRouteTo } = this.options;
    if (!route || !tagsKeys) return undefined;
    const topic = this.writtenTopic(table);
    return { name: tagName, value: (tagRoute && rewrite(topic, tagRoute, tagRouteTo!)) ?? topic };
  }

  schemaName(table: TableName, part: 'Key' | 'Value' | 'Envelope'): string {
    const name = `${this.topicOf(table)}.${part}`;
    return adjust(name, this.options.schemaAdjustment, /^[^a-zA-Z]|[^a-zA-Z\d.]/g);
  }

  fieldName(column: string): string {
    return adjust(column, this.options.fieldAdjustment, /^[^a-zA-Z]|[^a-zA-Z\d]/g);
  }

  private writtenTopic({ database, name }: TableName): string {
    const { strategy, delimiter } = this.options;
    return [this.prefix, ...(strategy.omitsDatabase ? [] : [database]), name].join(delimiter);
  }
}

function legalTopic(name: string): string {
  return name.replace(/[^\w.-]/g, '_').slice(0, LONGEST_TOPIC);
}

function adjust(name: string, mode: NamingOptions['fieldAdjustment'], forbidden: RegExp): string {
  if (mode === 'none') return name;
  if (mode === 'avro_unicode') return name.replace(forbidden, escape);
  // A digit is forbidden only at the start, and stays.
  return name.replace(forbidden, (unit) => (/\d/.test(unit) ? `_${unit}` : '_'));
}

/** Padded as Debezium pads it, which is not always to four digits. */
function escape(unit: string): string {
  const hex = unit.charCodeAt(0).toString(16);
  return `_u${hex.length <= 2 ? '00' : ''}${hex}`;
}
