import type { ChangeCounts, Status, TableStatus } from '../status/status.js';
import {
  ago,
  byInterest,
  compact,
  count,
  describeTableState,
  percentOf,
  plural,
  UNKNOWN,
} from '../status/wording.js';
import { byId, element, setChildren, setText } from './dom.js';

const PAGE_ROWS = 10;
const NAMES = new Intl.Collator('en', { numeric: true });
const SNAPSHOT_ORDER = ['failed', 'reading', 'paused', 'waiting', 'stopped', 'done', undefined];

interface Column {
  readonly title: string;
  readonly className: string;
  /** The order of a first click. */
  compare(this: void, a: TableStatus, b: TableStatus): number;
  cell(table: TableStatus, now: number): (Node | string)[];
}

const counter = (title: string, op: keyof ChangeCounts): Column => ({
  title,
  className: 'number',
  compare: (a, b) => b.changes[op] - a.changes[op],
  cell: ({ changes }) => [countCell(changes[op])],
});

const COLUMNS: readonly Column[] = [
  {
    title: 'Table',
    className: 'name',
    compare: (a, b) => NAMES.compare(a.table, b.table),
    cell: ({ table, dropped }) => [element(dropped ? 's' : 'b', '', table)],
  },
  {
    title: 'Topic',
    className: 'name quiet',
    compare: (a, b) => NAMES.compare(a.topic ?? '', b.topic ?? ''),
    cell: ({ topic }) => [element('span', '', topic ?? UNKNOWN)],
  },
  counter('Creates', 'create'),
  counter('Updates', 'update'),
  counter('Deletes', 'delete'),
  counter('Truncates', 'truncate'),
  counter('Reads', 'read'),
  {
    title: 'Snapshot',
    className: 'snapshot-state',
    compare: (a, b) =>
      SNAPSHOT_ORDER.indexOf(a.snapshot?.state) - SNAPSHOT_ORDER.indexOf(b.snapshot?.state),
    cell: snapshotCell,
  },
  {
    title: 'Last change',
    className: 'number quiet',
    compare: (a, b) => (b.lastChangeAt ?? 0) - (a.lastChangeAt ?? 0),
    cell: ({ lastChangeAt }, now) => [ago(lastChangeAt, now)],
  },
];

/** Draws one page of rows, so that the cost does not depend on the number of tables. */
export class TableList {
  private readonly filter = byId<HTMLInputElement>('table-filter');
  private status: Pick<Status, 'tables' | 'now'> = { tables: [], now: 0 };
  private order: { column: Column; isReversed: boolean } | undefined;
  private page = 0;

  constructor() {
    byId('table-head').append(...COLUMNS.map((column) => this.heading(column)));
    this.filter.addEventListener('input', () => this.turnTo(0));
    byId('previous').addEventListener('click', () => this.turnTo(this.page - 1));
    byId('next').addEventListener('click', () => this.turnTo(this.page + 1));
  }

  show(status: Status): void {
    this.status = status;
    this.turnTo(this.page);
  }

  private heading(column: Column): HTMLElement {
    const button = element('button', '', column.title);
    const heading = element('th', column.className, button);
    heading.scope = 'col';
    button.addEventListener('click', () => {
      const isReversed = this.order?.column === column && !this.order.isReversed;
      this.order = { column, isReversed };
      for (const other of heading.parentElement!.children) other.ariaSort = null;
      const isDescending = column.className.includes('number') !== isReversed;
      heading.ariaSort = isDescending ? 'descending' : 'ascending';
      this.turnTo(0);
    });
    return heading;
  }

  private turnTo(page: number): void {
    const { tables, now } = this.status;
    const sought = this.filter.value.trim().toLowerCase();
    const compare = this.order?.column.compare ?? byInterest;
    const found = tables
      .filter(({ table, topic }) => `${table}\n${topic ?? ''}`.toLowerCase().includes(sought))
      .sort(this.order?.isReversed ? (a, b) => compare(b, a) : compare);
    const last = Math.max(Math.ceil(found.length / PAGE_ROWS) - 1, 0);
    this.page = Math.min(Math.max(page, 0), last);
    const start = this.page * PAGE_ROWS;
    const rows = found.slice(start, start + PAGE_ROWS).map((table) => {
      const cells = COLUMNS.map((each) => element('td', each.className, ...each.cell(table, now)));
      return element('tr', '', ...cells);
    });
    setChildren(byId('tables'), rows);

    const range = last > 0 ? `${count(start + 1)}–${count(start + rows.length)} of ` : '';
    const matching = sought ? `, filtered from ${count(tables.length)}` : '';
    setText('table-range', `${range}${plural(found.length, 'table')}${matching}`);
    // A button that is disabled outright would drop the keyboard's focus.
    byId('previous').ariaDisabled = String(this.page === 0);
    byId('next').ariaDisabled = String(this.page === last);
    byId('previous').hidden = byId('next').hidden = last === 0;
  }
}

function countCell(value: number): HTMLElement {
  const cell = element('span', value === 0 ? 'quiet' : '', (value < 1e6 ? count : compact)(value));
  cell.title = count(value);
  return cell;
}

function snapshotCell(table: TableStatus): (Node | string)[] {
  const text = describeTableState(table) || UNKNOWN;
  const { snapshot, dropped } = table;
  if (dropped || snapshot?.state !== 'reading' || snapshot.estimatedRows === null) {
    return [element('span', text === 'failed' ? 'alarm' : 'quiet', text)];
  }
  const bar = element('progress', '');
  bar.max = 100;
  bar.value = percentOf(snapshot);
  bar.ariaHidden = 'true';
  return [bar, text];
}
