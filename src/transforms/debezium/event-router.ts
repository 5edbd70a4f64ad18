// The outbox pattern: each row that is inserted into a table is an event, with its own topic.
import type { Logger } from '../../monitor/logger.js';
import type { ChangeRecord } from '../../record/change-record.js';
import { adjustFieldName } from '../../record/names.js';
import { fieldIndex, type Schema, type Struct } from '../../record/schema.js';
import { PlainStruct, readField } from '../../record/values.js';
import { imagesOf, readImage } from '../common/envelope.js';
import { type Expansion, DEEPEST_PAYLOAD, expandJson, type Typed } from '../common/json-payload.js';
import { memoize } from '../../memoize.js';
import { isWithin, keepStored } from '../common/privacy.js';
import { copyOf, noSuchField } from '../common/records.js';
import { replacer } from '../common/replacement.js';
import { pooledStruct } from '../common/schema-pool.js';
import { defineTransform, type Transform } from '../transform.js';
import { options, type Settings } from './event-router-options.js';

function planOf(envelope: Schema, settings: Settings) {
  const images = imagesOf(envelope);
  if (!images) return undefined;
  const { row } = images;
  const column = (name: string, ...types: Schema['type'][]) => {
    const index = fieldIndex(row, name);
    const schema = row.fields[index]?.schema;
    if (!schema) throw noSuchField(name, 'the row');
    if (types.length === 0 || types.includes(schema.type)) return { index, schema };
    throw new Error(`the column ${name} must be of type ${types[0]}, not ${schema.type}.`);
  };
  const { placements = [], whenMissing, failsWhenMissing, version } = settings;
  const isStrict = whenMissing ? whenMissing === 'error' : failsWhenMissing;
  const placed = (place: string, ...types: Schema['type'][]) =>
    placements
      .filter((item) => item.where === place && (isStrict || fieldIndex(row, item.column) >= 0))
      .map((item) => ({ name: item.alias, ...column(item.column, ...types) }));
  const isWrapped = placements.some(({ where }) => where === 'envelope');
  const sent = [settings.id, settings.key, settings.payload, ...placements.map((at) => at.column)];
  return {
    ...images,
    key: column(settings.key),
    payload: column(settings.payload),
    routeBy: column(settings.routeBy, 'string'),
    headers: [{ name: 'id', ...column(settings.id) }, ...placed('header')],
    partition: placed('partition', 'int32', 'int16').at(-1),
    wrapped: isWrapped ? placed('envelope') : undefined,
    version: isWrapped && version !== undefined ? column(version, 'int32', 'int16') : undefined,
    isSent: isWithin(sent),
  };
}

type Plan = NonNullable<ReturnType<typeof planOf>>;

class EventRouter implements Transform {
  private readonly planFor = memoize((schema: Schema) => planOf(schema, this.settings));
  private readonly topicFor: (route: string) => string | false;
  private readonly expansion: Expansion;
  private hasWarnedOfText = false;

  constructor(
    private readonly settings: Settings,
    private readonly log: Logger,
  ) {
    this.topicFor = replacer(settings.regex, settings.replacement);
    this.expansion = {
      keepsNulls: settings.nulls !== 'ignore',
      fieldName: (name) => adjustFieldName(name, settings.adjust),
    };
  }

  apply(record: ChangeRecord): ChangeRecord | null {
    if (record.value === null) return null;
    if (!imagesOf(record.valueSchema!)) return record;
    if (record.kind === 'update') return this.refuseUpdate(record);
    if (record.kind === 'delete' || record.kind === 'truncate') return null;
    const plan = this.planFor(record.valueSchema!)!;
    const row = readImage(record.value as Struct, plan.after);
    if (!row) throw noSuchField('after', 'the envelope');
    const route = readField(row, plan.routeBy.index) as string | null;
    if (route === null) throw new Error(`${this.settings.routeBy} is NULL, so there is no topic.`);

    const output = copyOf(record);
    output.topic = this.topicFor(route) || route;
    output.partition = plan.partition ? (readField(row, plan.partition.index) as number) : null;
    output.keySchema = plan.key.schema;
    output.key = readField(row, plan.key.index);
    output.headers = record.headers.concat(
      plan.headers.map(({ name, schema, index }) => ({
        name,
        schema,
        value: readField(row, index),
      })),
    );
    const value = this.eventOf(record, plan, row, route);
    output.valueSchema = value?.schema ?? null;
    output.value = value?.value ?? null;
    return keepStored(output, plan.isSent);
  }

  /** Undefined for a tombstone. */
  private eventOf(record: ChangeRecord, plan: Plan, row: Struct, route: string): Typed | undefined {
    const value = readField(row, plan.payload.index);
    const text = typeof value === 'string' ? value : undefined;
    if (this.settings.tombstones && (value === null || text?.trim() === '')) return undefined;
    const expanded = this.settings.expands && text ? this.expand(text, record) : undefined;
    const payload = expanded ?? { schema: plan.payload.schema, value };
    if (!plan.wrapped) return payload;
    const name = plan.row.name?.replace(/[^.]*$/, (last) => `${route}.${last}`) ?? route;
    const version = plan.version && (readField(row, plan.version.index) as number | null);
    const schema = pooledStruct({ name, version: version ?? undefined, optional: false }, [
      { name: 'payload', schema: payload.schema },
      ...plan.wrapped,
    ]);
    const more = plan.wrapped.map(({ index }) => readField(row, index));
    return { schema, value: new PlainStruct(schema, [payload.value, ...more]) };
  }

  private expand(text: string, { origin }: ChangeRecord): Typed | undefined {
    const expanded = expandJson(text, this.settings.payload, this.expansion);
    if (!expanded && !this.hasWarnedOfText) {
      this.hasWarnedOfText = true;
      this.log.warn(
        `EventRouter sends the payload at ${origin.describePosition()} as text, and any others ` +
          'like it: it is not a JSON object or array that one schema can hold exactly, ' +
          `or it is nested more than ${DEEPEST_PAYLOAD} deep.`,
      );
    }
    return expanded;
  }

  private refuseUpdate({ origin }: ChangeRecord): null {
    const { onUpdate } = this.settings;
    if (onUpdate === 'fatal') {
      throw new Error('a row of the outbox was updated, and table.op.invalid.behavior is fatal.');
    }
    const update = `an update of ${origin.table} at ${origin.describePosition()}`;
    this.log[onUpdate](`EventRouter drops ${update}: an outbox takes only inserts.`);
    return null;
  }
}

export default defineTransform({
  options,
  create: (settings, { log }) => new EventRouter(settings, log),
});
