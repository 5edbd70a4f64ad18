import type { Logger } from '../../monitor/logger.js';
import type { ChangeRecord, Header } from '../../record/change-record.js';
import { fieldIndex, optional, required } from '../../record/schema.js';
import type { Schema, Struct } from '../../record/schema.js';
import { readField } from '../../record/values.js';
import { imagesOf, readImage } from '../common/envelope.js';
import { BoundedCache, memoize } from '../../memoize.js';
import { FieldPath } from '../common/path.js';
import { isWithin, keepStored } from '../common/privacy.js';
import { copyOf, KEY, noSuchField, VALUE } from '../common/records.js';
import { type Part, withHeaders } from '../common/records.js';
import { basicsOf, type Member, membersOf, reshape, Shape } from '../common/shape.js';
import { defineTransform, type Transform } from '../transform.js';
import { deleteHandlingOf, options } from './extract-new-record-state-options.js';
import type { DeleteHandling, Reference, Settings } from './extract-new-record-state-options.js';

const STRING = required('string');
const IN_TRANSACTION = new Set(['id', 'total_order', 'data_collection_order']);
const IN_ENVELOPE = new Set(['op', 'ts_ms', 'ts_us', 'ts_ns']);

interface Addition {
  readonly name: string;
  readonly schema: Schema;
  readonly path: FieldPath;
}

/** Those that this envelope has. */
function additions(envelope: Schema, references: readonly Reference[], prefix: string): Addition[] {
  return references.flatMap(({ struct, field, alias }) => {
    const parent = struct ?? (IN_TRANSACTION.has(field) ? 'transaction' : 'source');
    const isOwn = struct === undefined && IN_ENVELOPE.has(field);
    const path =
      (isOwn ? undefined : FieldPath.find(envelope, [parent, field])) ??
      FieldPath.find(envelope, [field]);
    if (!path) return [];
    const schema = { ...path.schema, optional: true, default: undefined };
    return { name: prefix + alias, schema, path };
  });
}

class Unwrapper implements Transform {
  private readonly handling: DeleteHandling;
  private readonly tombstoneHeaders: readonly Header[];
  private readonly planFor = memoize((schema: Schema) => this.plan(schema));
  private readonly narrowings = memoize((_schema: Schema) => new BoundedCache<string, Shape>());

  constructor(
    private readonly settings: Settings,
    private readonly log: Logger,
  ) {
    this.handling = deleteHandlingOf(settings);
    this.tombstoneHeaders = (settings.addHeaders ?? [])
      .filter(({ field }) => field === 'op')
      .map(({ alias }) => ({ name: settings.headerPrefix + alias, schema: STRING, value: 'd' }));
  }

  apply(record: ChangeRecord): ChangeRecord | null {
    const { deletes, keepsTombstones } = this.handling;
    if (record.value === null) {
      if (!keepsTombstones) return null;
      return withHeaders(record, record.headers.concat(this.tombstoneHeaders));
    }
    const plan = this.planFor(record.valueSchema!);
    if (!plan) return record;
    const envelope = record.value as Struct;
    const after = readImage(envelope, plan.after);
    const row = after ?? readImage(envelope, plan.before);
    if (!row) {
      if (record.kind !== 'truncate') {
        throw new Error('an earlier transform has dropped the row. Put this one first.');
      }
      this.log.warn(`ExtractNewRecordState drops a truncate of ${record.origin.table}.`);
      return null;
    }
    if (!after && deletes === 'drop') return null;

    const output = copyOf(record);
    const shape = after ? plan.present : deletes === 'rewrite' ? plan.deleted : undefined;
    output.valueSchema = shape?.schema ?? (deletes === 'none' ? plan.row : null);
    output.value = shape ? shape.view(row, record) : null;
    if (plan.routeBy >= 0) {
      const topic = readField(row, plan.routeBy) as string | null;
      if (topic?.trim()) output.topic = topic;
    }
    if (plan.headers.length > 0) {
      output.headers = record.headers.concat(
        plan.headers.map(({ name, schema, path }) => ({
          name,
          schema,
          value: path.read(envelope),
        })),
      );
    }
    if (output.headers.length === 0) return output;
    const keeps = after ? plan.isInAfter : shape ? plan.isInBefore : () => false;
    return this.dropListedFields(keepStored(output, keeps));
  }

  private plan(envelope: Schema) {
    const images = imagesOf(envelope);
    if (!images) return undefined;
    const { row } = images;
    const { addFields = [], addHeaders = [], fieldPrefix, headerPrefix, routeBy } = this.settings;
    const added = additions(envelope, addFields, fieldPrefix).map(
      ({ name, schema, path }): Member => ({
        name,
        schema,
        lineage: path.lineage,
        pull: (_row, writer, record) => path.write(record.value as Struct, writer),
      }),
    );
    const shape = (deleted: string): Shape => {
      const marker = { name: '__deleted', schema: optional('string'), constant: deleted };
      const markers = this.handling.deletes === 'rewrite' ? [marker] : [];
      const columns = membersOf(row, this.settings.useDefaults);
      return new Shape(basicsOf(row), [...columns, ...markers, ...added]);
    };
    const routeIndex = routeBy === undefined ? -1 : fieldIndex(row, routeBy);
    if (routeBy !== undefined && row.fields[routeIndex]?.schema.type !== 'string') {
      throw noSuchField(`${routeBy} of type string`, 'the row');
    }
    const lineages = added.map(({ lineage }) => lineage!);
    return {
      ...images,
      present: shape('false'),
      deleted: shape('true'),
      routeBy: routeIndex,
      headers: additions(envelope, addHeaders, headerPrefix),
      isInAfter: isWithin(['after', ...lineages]),
      isInBefore: isWithin(['before', ...lineages]),
    };
  }

  private dropListedFields(record: ChangeRecord): ChangeRecord {
    const { dropHeader, dropsFromKey } = this.settings;
    const listed = record.headers.find(({ name }) => name === dropHeader)?.value;
    if (!Array.isArray(listed) || listed.length === 0) return record;
    const names = listed as string[];
    const output = this.narrow(
      VALUE,
      dropsFromKey ? this.narrow(KEY, record, names) : record,
      names,
    );
    const { valueSchema } = output;
    const kept = valueSchema?.type === 'struct' ? valueSchema.fields.map(({ name }) => name) : [];
    return keepStored(output, isWithin(kept));
  }

  private narrow(part: Part, record: ChangeRecord, names: readonly string[]): ChangeRecord {
    return reshape(part, record, (from) =>
      this.narrowings(from).get(names.join('\0'), () => {
        const stays = ({ name, schema }: Member): boolean =>
          !names.includes(name) || (this.settings.dropsOnlyOptional && !schema.optional);
        return new Shape(basicsOf(from), membersOf(from).filter(stays));
      }),
    );
  }
}

export default defineTransform({
  options,
  create: (settings, { log }) => new Unwrapper(settings, log),
});
