// Applies an ALTER TABLE in the server's own order: first to the old columns, then the new ones.
import type { Alteration, ColumnChange, Conditional } from './alter-clauses.js';
import { convertedColumn, storedColumn } from './column-storage.js';
import type { CharsetContext } from './column-storage.js';
import type { Surroundings } from './create-table.js';
import type { ColumnDefinition, TableDefinition } from './definitions.js';
import { NotUnderstood, sameName } from './dialect.js';
import type { IndexSpec } from './index-clause.js';
import { addTimestampDefaults, draftOf, finish } from './table-draft.js';
import type { Tokens } from './tokens.js';

interface Slot {
  column: ColumnDefinition;
  /** Its name before the statement, if it had one. */
  readonly was?: string;
  readonly change?: ColumnChange;
}

export function alterTable(
  table: TableDefinition,
  alteration: Alteration,
  tokens: Tokens,
  known: Surroundings,
): TableDefinition {
  const old = draftOf(table);
  const resolve = (charset: string | undefined) =>
    charset === 'default' ? known.databaseCharset(table.database) : charset;
  const converted = resolve(alteration.convertTo);
  const charset = resolve(alteration.options.charset) ?? converted ?? table.charset;
  const context = { traits: tokens.traits, charset, converted };

  const changes = effectiveChanges(old.columns, alteration);
  const slots = survivingColumns(old.columns, changes, alteration, context);
  for (const change of changes) place(slots, change, context);
  for (const { name, value, isConditional } of alteration.defaults) {
    const slot = slots.find(({ column }) => sameName(column.name, name));
    if (!slot && isConditional) continue;
    if (!slot) throw missing(name);
    const { default: _, ...rest } = slot.column;
    slot.column = value ? { ...rest, default: value } : rest;
  }
  const columns = slots.map(({ column }) => column);
  addTimestampDefaults(
    columns,
    changes.map(({ clause }) => clause),
    tokens,
  );
  const indexes = alteredIndexes(old.indexes, slots, alteration);
  const draft = { ...old, ...alteration.options, charset, columns, indexes };
  return finish(alteration.newName ?? table, draft, tokens);
}

function missing(column: string): NotUnderstood {
  return new NotUnderstood(`it names the column ${column}, which the table was not known to have`);
}

/** IF EXISTS and IF NOT EXISTS look at the table as it was before the statement. */
function effectiveChanges(old: readonly ColumnDefinition[], alteration: Alteration) {
  const had = (name: string) => old.some((column) => sameName(column.name, name));
  const require = (name: string, { isConditional }: Conditional) => {
    if (!isConditional && !had(name)) throw missing(name);
  };
  for (const drop of alteration.droppedColumns) require(drop.name, drop);
  for (const renaming of alteration.renamedColumns) require(renaming.from, renaming);
  const changes: ColumnChange[] = [];
  const holds = ({ replaces, clause: { column } }: ColumnChange): boolean =>
    replaces === undefined
      ? !had(column.name) &&
        !changes.some(({ clause }) => sameName(clause.column.name, column.name))
      : had(replaces);
  for (const change of alteration.columns) {
    if (!change.isConditional || holds(change)) changes.push(change);
  }
  return changes;
}

function survivingColumns(
  old: readonly ColumnDefinition[],
  changes: readonly ColumnChange[],
  alteration: Alteration,
  context: CharsetContext,
): Slot[] {
  return old.flatMap((column): Slot[] => {
    const was = column.name;
    if (alteration.droppedColumns.some(({ name }) => sameName(name, was))) return [];
    const change = changes.find(({ replaces }) => replaces && sameName(replaces, was));
    if (change) return [{ column: storedColumn(change.clause, context, column), was, change }];
    const renaming = alteration.renamedColumns.find(({ from }) => sameName(from, was));
    if (renaming) column = { ...column, name: renaming.to };
    if (context.converted) column = convertedColumn(column, context.converted, context.traits);
    return [{ column, was }];
  });
}

function place(slots: Slot[], change: ColumnChange, context: CharsetContext): void {
  const { first, after, replaces, clause } = change;
  let slot = slots.find((candidate) => candidate.change === change);
  if (slot && !first && after === undefined) return;
  if (slot) {
    slots.splice(slots.indexOf(slot), 1);
  } else {
    slot = { column: storedColumn(clause, context) };
    if (replaces !== undefined) {
      // MariaDB lets a clause redefine a column that an earlier clause defined.
      const earlier = slots.findIndex(({ column }) => sameName(column.name, clause.column.name));
      if (earlier < 0) throw missing(replaces);
      slots.splice(earlier, 1);
    }
  }
  if (after === undefined) {
    slots.splice(first ? 0 : slots.length, 0, slot);
  } else {
    const previous = slots.findIndex(({ column }) => sameName(column.name, after));
    if (previous < 0) throw missing(after);
    slots.splice(previous + 1, 0, slot);
  }
}

function alteredIndexes(
  old: readonly IndexSpec[],
  slots: readonly Slot[],
  alteration: Alteration,
): IndexSpec[] {
  const indexes: IndexSpec[] = [];
  for (const index of old) {
    const isUnique = index.kind === 'primary' || index.kind === 'unique';
    const isDropped = alteration.droppedIndexes.some(
      ({ name, onlyUnique }) => sameName(name, index.name!) && (isUnique || !onlyUnique),
    );
    if (index.kind === 'period' ? sameName(index.name!, alteration.droppedPeriod ?? '') : isDropped)
      continue;
    const parts = index.parts.flatMap((part) => {
      if (!part.column) return [part];
      // A key also passes to a new column that takes the name of a dropped one.
      const slot = slots.find(({ was, column }) => sameName(was ?? column.name, part.column));
      return slot ? [{ ...part, column: slot.column.name }] : [];
    });
    const renaming = alteration.renamedIndexes.find(({ from }) => sameName(from, index.name!));
    const kind = renaming && index.kind === 'foreign' ? 'plain' : index.kind;
    if (parts.length > 0) indexes.push({ ...index, kind, parts, name: renaming?.to ?? index.name });
  }
  const earlier = [...old];
  for (const index of alteration.addedIndexes) {
    if (index.ifNotExists && earlier.some((other) => sameName(nameOf(other), nameOf(index)))) {
      continue;
    }
    earlier.push(index);
    indexes.push(index);
  }
  return indexes;
}

function nameOf(index: IndexSpec): string {
  return index.kind === 'primary' ? 'PRIMARY' : (index.name ?? index.parts[0]!.column);
}
