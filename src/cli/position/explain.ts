import { plural } from '../../monitor/status/wording.js';
import type { Move, Positions, Stretch } from '../../source/positions.js';
import type { Checkpoint } from '../../state/store.js';
import { printTime, type Page } from './page.js';

const MOST_NAMED_TABLES = 8;

/** Says what a move means, before it is made. */
export function explain(
  page: Page,
  positions: Positions,
  from: Checkpoint | undefined,
  move: Move,
): void {
  const { checkpoint, repeated, skipped, ahead } = move;
  page.field('Server', move.server);
  if (from) page.place('From', positions.placeOf(from));
  else page.field('From', 'no saved position');
  page.place('To', positions.placeOf(checkpoint));
  if (repeated) {
    page.field(
      'Repeats',
      ...describe(repeated),
      'Consumers see rows go back to older values, until capture has caught up.',
      'Records keep their change ids, so whatever drops duplicates by id may drop them: a NATS',
      'stream, a FIFO queue or topic that is given the id, or your own consumer. Start only once',
      'it has forgotten them all, or a row may be left on an older value.',
    );
  }
  if (skipped) {
    page.field(
      'Skips',
      ...describe(skipped),
      'These are never delivered. To mend the copies, reload those tables with `tailrace snapshot`.',
    );
  }
  if (ahead) page.field('Delivers', ...describe(ahead));
  if (!repeated && !skipped && !ahead && move.warnings.length === 0)
    page.field('Effect', 'No change to a captured table is repeated or skipped.');
  if (!from)
    page.field(
      'Note',
      'No first snapshot will be taken; `tailrace snapshot` loads the rows that exist.',
    );
  for (const work of positions.unfinishedIn(checkpoint))
    page.field('Note', `The unfinished ${work} carries on.`);
  for (const warning of move.warnings) page.advise('Warning', warning);
}

function describe({ transactions, schemaChanges, firstTime, lastTime, tables }: Stretch): string[] {
  const ddl = schemaChanges > 0 ? `, with ${plural(schemaChanges, 'schema change')}` : '';
  const more = tables.length - MOST_NAMED_TABLES;
  const names =
    tables.slice(0, MOST_NAMED_TABLES).join(', ') + (more > 0 ? ` and ${more} more` : '');
  return [
    `${plural(transactions, 'transaction')}${ddl}, from ${printTime(firstTime)} to ${printTime(lastTime)}`,
    names && `in ${names}`,
  ];
}
