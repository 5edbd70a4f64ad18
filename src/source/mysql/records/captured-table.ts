import { memoize } from '../../../memoize.js';
import type { Header } from '../../../record/change-record.js';
import { required, type Field, type StructSchema } from '../../../record/schema.js';
import type { RowFilters } from '../row-filter/index.js';
import type { TableDefinition } from '../schema/definitions.js';
import { tableId } from '../server/sql.js';
import type { MappedFields } from './mapped-field.js';
import { envelopeSchema, envelopeShape, type EnvelopeShape, type Operation } from './envelope.js';
import type { KeyTag, Naming } from './naming.js';
import type { RecordOptions } from './options.js';
import { SourceScope, type Provenance, type SourceIdentity } from './source-info.js';

export interface TableContext {
  readonly options: RecordOptions;
  readonly naming: Naming;
  readonly rowFilters: RowFilters;
  readonly identity: SourceIdentity;
  readonly headers: readonly Header[];
}

/** Tables that share their fields share this list, and so what a writer derives from it. */
const schemaFieldsOf = memoize((members: readonly Field[]) =>
  Array.from(members, ({ name, schema }) => ({ name, schema })),
);

/** One version of a table, with the topic and schemas of its records. */
export class CapturedTable {
  readonly id: string;
  readonly topic: string;
  /** Not where a statement would give away the values of a column that is left out. */
  readonly showsQuery: boolean;
  readonly keySchema: StructSchema | null;
  /** The last field of the key, if that names the table. */
  readonly keyTag: KeyTag | undefined;
  readonly rowSchema: StructSchema;
  private readonly envelopeSchema: StructSchema;
  private readonly envelopes: Partial<Record<Operation, EnvelopeShape>> = {};
  private streamScope: SourceScope | undefined = undefined;

  constructor(
    readonly definition: TableDefinition,
    readonly fields: MappedFields,
    readonly context: TableContext,
  ) {
    const { naming, identity, options } = context;
    const struct = (part: 'Key' | 'Value', members: readonly Field[]): StructSchema => ({
      type: 'struct',
      name: naming.schemaName(definition, part),
      optional: part === 'Value',
      fields: schemaFieldsOf(members),
    });
    this.id = tableId(definition);
    this.showsQuery =
      options.includeQuery &&
      fields.row.length ===
        definition.columns.filter(({ internal, implicit }) => !internal && !implicit).length;
    this.topic = naming.topicOf(definition);
    this.keyTag = naming.keyTagOf(definition);
    const keyFields = this.keyTag
      ? [...fields.key, { name: this.keyTag.name, schema: required('string') }]
      : fields.key;
    this.keySchema = keyFields.length > 0 ? struct('Key', keyFields) : null;
    this.rowSchema = struct('Value', fields.row);
    const envelopeName = naming.schemaName(definition, 'Envelope');
    this.envelopeSchema = envelopeSchema(envelopeName, this.rowSchema, identity.schema);
  }

  envelopeFor(op: Operation): EnvelopeShape {
    const { transactionMetadata } = this.context.options;
    return (this.envelopes[op] ??= envelopeShape(this.envelopeSchema, op, transactionMetadata));
  }

  scopeIn(file: string): SourceScope {
    if (this.streamScope?.file !== file) this.streamScope = this.newScope(file);
    return this.streamScope;
  }

  newScope(file: string, snapshot?: Provenance): SourceScope {
    const { database, name, changedBy: ddl } = this.definition;
    const subject = { database, table: name, hasSecretKey: this.fields.hasSecretKey, ddl };
    return new SourceScope(this.context.identity, subject, file, snapshot);
  }
}
