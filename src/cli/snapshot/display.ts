import { isUnfinished } from '../../engine/signals/progress.js';
import { neutralise } from '../../monitor/readable.js';
import type { TableBackfill } from '../../source/backfill.js';

const LINE_INTERVAL_MS = 5000;
const BAR_WIDTH = 20;
const CLEAR_LINE = '\r\u001b[K';

type Output = Pick<NodeJS.WriteStream, 'write' | 'isTTY' | 'hasColors' | 'columns'>;

/** A line for each table that ends; between them a bar on a terminal, and lines in a pipe. */
export class BackfillDisplay {
  private readonly drawsBar: boolean;
  private readonly told = new Set<string>();
  private last = { state: '', at: 0 };
  private start: { readonly table: string; readonly rows: number; readonly at: number } | undefined;

  constructor(private readonly out: Output) {
    this.drawsBar = out.isTTY && out.hasColors();
  }

  show(tables: readonly TableBackfill[], isPaused: boolean): void {
    for (const { id, table, state, rows, problem } of tables.filter((one) => !isUnfinished(one))) {
      if (this.told.has(`${id} ${table}`)) continue;
      this.told.add(`${id} ${table}`);
      const reason = state === 'failed' && problem ? `. ${problem}` : '';
      this.say(`${table}: ${state}, ${countOf(rows)}${reason}`);
    }
    const left = tables.filter(isUnfinished);
    const current = left.find(({ state }) => state === 'reading') ?? left[0];
    if (!current) return;
    const place = tables.length > 1 ? ` (${tables.length - left.length + 1}/${tables.length})` : '';
    const heading = `${current.table}${place}`;
    if (isPaused) this.status(`${heading}: paused; \`tailrace snapshot --resume\` goes on`);
    else if (current.problem) this.status(`${heading}: trying again. ${current.problem}`);
    else if (current.state === 'waiting') this.status(`${heading}: waiting for its turn`);
    else return this.status(heading, this.figuresOf(current));
    this.start = undefined;
  }

  /** In a pipe a new state is written at once, and new figures now and then. */
  status(state: string, figures?: string): void {
    const text = figures === undefined ? state : `${state}: ${figures}`;
    const at = performance.now();
    if (this.drawsBar) {
      this.out.write(CLEAR_LINE + neutralise(text).slice(0, (this.out.columns || 80) - 1));
    } else if (state !== this.last.state || (figures && at - this.last.at >= LINE_INTERVAL_MS)) {
      this.last = { state, at };
      this.say(text);
    }
  }

  say(text: string): void {
    this.clear();
    this.out.write(`${neutralise(text)}\n`);
  }

  clear(): void {
    if (this.drawsBar) this.out.write(CLEAR_LINE);
  }

  private figuresOf({ table, rows, estimatedRows }: TableBackfill): string {
    const at = performance.now();
    if (this.start?.table !== table) this.start = { table, rows, at };
    const rate = Math.round(((rows - this.start.rows) * 1000) / (at - this.start.at));
    const figures = [countOf(rows), ...(rate > 0 ? [`${rate.toLocaleString('en')}/s`] : [])];
    if (!estimatedRows) return figures.join(', ');
    // The total is the server's estimate, so the end is never promised.
    const share = Math.min(rows / estimatedRows, 0.99);
    const bar = '█'.repeat(Math.round(share * BAR_WIDTH)).padEnd(BAR_WIDTH, '░');
    return `${this.drawsBar ? `${bar} ` : ''}${Math.floor(share * 100)}%, ${figures.join(', ')}`;
  }
}

function countOf(rows: number): string {
  return `${rows.toLocaleString('en')} ${rows === 1 ? 'row' : 'rows'}`;
}
