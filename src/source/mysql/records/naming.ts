import { rewrite } from '../../../config/java-replacement.js';
import { adjustFieldName, adjustSchemaName, escapeUnit } from '../../../record/names.js';
import type { TableName } from '../schema/definitions.js';
import type { NamingOptions } from './naming-options.js';
import type { TopicOptions } from './topic-options.js';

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

  constructor(
    private readonly options: NamingOptions & TopicOptions,
    private readonly isCaptured: (table: TableName) => boolean,
  ) {
    const { prefix, delimiter, transactionPart, heartbeatPrefix, heartbeatName } = options;
    this.prefix = prefix;
    this.transactionTopic = this.cased(prefix + delimiter + transactionPart);
    this.heartbeatTopic = heartbeatName ?? this.cased(heartbeatPrefix + delimiter + prefix);
    this.adjustsFields = options.fieldAdjustment !== 'none';
  }

  topicOf(table: TableName): string {
    return this.cased(this.routedTopic(table));
  }

  ddlTopicOf(table: TableName | undefined): string {
    const { ddlTopic, ddlWithTable } = this.options;
    if (ddlWithTable && table && this.isCaptured(table)) return this.topicOf(table);
    return ddlTopic ?? this.cased(this.prefix);
  }

  keyTagOf(table: TableName): KeyTag | undefined {
    const { route, tagsKeys, tagName, tagRoute, tagRouteTo } = this.options;
    if (!route || !tagsKeys) return undefined;
    const topic = this.writtenTopic(table);
    return { name: tagName, value: (tagRoute && rewrite(topic, tagRoute, tagRouteTo!)) ?? topic };
  }

  schemaName(table: TableName, part: 'Key' | 'Value' | 'Envelope'): string {
    const name = `${this.routedTopic(table)}.${part}`;
    return adjustSchemaName(name, this.options.schemaAdjustment);
  }

  fieldName(column: string): string {
    return adjustFieldName(column, this.options.fieldAdjustment);
  }

  private cased(topic: string): string {
    const { letterCase } = this.options;
    if (letterCase === 'lower') return topic.toLowerCase();
    return letterCase === 'upper' ? topic.toUpperCase() : topic;
  }

  private routedTopic(table: TableName): string {
    const { strategy, route, routeTo } = this.options;
    const written = this.writtenTopic(table);
    const topic = legalTopic(
      strategy.escapes ? written.replace(/[^a-zA-Z\d.-]/g, escapeUnit) : written,
    );
    return legalTopic((route && rewrite(topic, route, routeTo!)) || topic);
  }

  private writtenTopic({ database, name }: TableName): string {
    const { strategy, delimiter } = this.options;
    return [this.prefix, ...(strategy.omitsDatabase ? [] : [database]), name].join(delimiter);
  }
}

function legalTopic(name: string): string {
  return name.replace(/[^\w.-]/g, '_').slice(0, LONGEST_TOPIC);
}
