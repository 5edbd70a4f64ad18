// What turns a catalog back into an earlier one. This is a stored format: old ones must stay readable.
import type { CatalogState } from '../schema/catalog.js';
import type { ColumnDefinition } from '../schema/definitions.js';

type Part = 'databases' | 'tables' | 'unknown';
type Fields = Readonly<Record<string, unknown>>;
/** Among columns, it stands for some that the later definition still has. */
type Run = [start: number, count: number];

/** The earlier value of each field that differs, null if it had none; no fields if it did not exist. */
type Entry = readonly [part: Part, database: string | null, name: string, fields?: Fields];

export type CatalogUndo = readonly Entry[];

const PARTS: readonly Part[] = ['databases', 'tables', 'unknown'];
/** The name is in the entry, and `changedBy` is long and shapes no row. */
const UNSTORED = new Set(['database', 'name', 'changedBy']);

export function undoBetween(earlier: CatalogState, later: CatalogState): CatalogUndo {
  return PARTS.flatMap((part) => {
    const entries: Entry[] = [];
    const added = byName(later[part]);
    for (const [key, was] of byName(earlier[part])) {
      const is = added.get(key);
      added.delete(key);
      if (was === is) continue;
      const fields = differingFields(was, is ?? {});
      if (Object.keys(fields).length > 0) entries.push([part, ...nameOf(was), fields]);
    }
    for (const item of added.values()) entries.push([part, ...nameOf(item)]);
    return entries;
  });
}

/** A catalog that is taken back one undo after another, each at the cost of its own size. */
export class Undoing {
  private readonly parts: Record<Part, Map<string, Fields>>;

  constructor({ databases, tables, unknown }: CatalogState) {
    this.parts = { databases: byName(databases), tables: byName(tables), unknown: byName(unknown) };
  }

  apply(undo: CatalogUndo): this {
    for (const [part, database, name, fields] of undo) {
      const items = this.parts[part];
      const key = keyOf(database, name);
      if (!fields) items.delete(key);
      else
        items.set(key, restore(items.get(key) ?? { ...(database && { database }), name }, fields));
    }
    return this;
  }

  state(): CatalogState {
    const lists = PARTS.map((part) => [part, [...this.parts[part].values()]]);
    return Object.fromEntries(lists) as CatalogState;
  }
}

function differingFields(was: Fields, is: Fields): Fields {
  const fields: Record<string, unknown> = {};
  for (const field of Object.keys({ ...was, ...is })) {
    if (UNSTORED.has(field) || isSame(was[field], is[field])) continue;
    fields[field] =
      field === 'columns' ? asRuns(columnsOf(was), columnsOf(is)) : (was[field] ?? null);
  }
  return fields;
}

function restore(later: Fields, fields: Fields): Fields {
  const earlier: Record<string, unknown> = { ...later, ...fields, changedBy: null };
  if (fields.columns) {
    earlier.columns = (fields.columns as (ColumnDefinition | Run)[]).flatMap((item) =>
      Array.isArray(item) ? columnsOf(later).slice(item[0], item[0] + item[1]) : item,
    );
  }
  return Object.fromEntries(Object.entries(earlier).filter(([, value]) => value !== null));
}

function asRuns(
  earlier: readonly ColumnDefinition[],
  later: readonly ColumnDefinition[],
): (ColumnDefinition | Run)[] {
  const places = new Map(later.map(({ name }, place) => [name, place]));
  const items: (ColumnDefinition | Run)[] = [];
  for (const column of earlier) {
    const place = places.get(column.name);
    const run = items.at(-1);
    if (place === undefined || !isSame(column, later[place])) items.push(column);
    else if (Array.isArray(run) && run[0] + run[1] === place) run[1]++;
    else items.push([place, 1]);
  }
  return items;
}

function columnsOf({ columns = [] }: Fields): readonly ColumnDefinition[] {
  return columns as readonly ColumnDefinition[];
}

function isSame(a: unknown, b: unknown): boolean {
  return a === b || JSON.stringify(a) === JSON.stringify(b);
}

function byName(items: readonly object[]): Map<string, Fields> {
  return new Map((items as readonly Fields[]).map((item) => [keyOf(...nameOf(item)), item]));
}

function nameOf({ database = null, name }: Fields): [database: string | null, name: string] {
  return [database as string | null, name as string];
}

function keyOf(database: string | null, name: string): string {
  return `${database}\0${name}`;
}
