// The tally has only digests, so the keys that differ are found by reading their side once more.
import { identifyRecord } from '../engine/describe.js';
import type { CopiedRow } from './copies/copy.js';
import type { Destination } from './destination.js';
import { failReading, type Pass } from './pass.js';
import type { Counts, Difference } from './tally/tally.js';

const LONGEST_KEY_SHOWN = 300;

/** A row of the source that the copy lacks, or holds in another form. */
interface WrongRow {
  readonly table: string;
  readonly condition: string | undefined;
}

/** Notes the first few keys of each kind with the destination. Each key is yielded only once. */
export class Naming {
  constructor(
    private readonly pass: Pass,
    readonly destination: Destination,
    /** What this pass has found. */
    readonly counts: Counts,
    private readonly mostKeys: number,
  ) {}

  /** Unless `all` are wanted, it reads only as far as there is room for keys. */
  async *surplus(all: boolean): AsyncGenerator<CopiedRow[]> {
    const { pass, destination } = this;
    const left = { ...this.counts };
    if (!this.wants('surplus', left, all)) return;
    try {
      for await (const rows of pass.views.get(destination)!.rows()) {
        const found = rows.filter(({ key }) => pass.parts.tally.claim(key, ['surplus']));
        left.surplus -= found.length;
        for (const row of found) this.note('surplus', () => row.keyText());
        yield found;
        if (!this.wants('surplus', left, all)) return;
      }
    } catch (error) {
      failReading(error);
    }
  }

  async *wrongRows(all: boolean): AsyncGenerator<WrongRow[]> {
    const { audit, path, tally } = this.pass.parts;
    const left = { ...this.counts };
    const kinds = (['missing', 'stale'] as const).filter((kind) => left[kind] > 0);
    const wantsMore = (): boolean => kinds.some((kind) => this.wants(kind, left, all));
    if (!wantsMore()) return;
    for await (const batch of audit.rows(this.pass.start, this.destination.tables)) {
      const found: WrongRow[] = [];
      await path.digest(batch, ({ key }, { table }, record, index) => {
        const difference = tally.claim(key, kinds);
        if (!difference) return;
        left[difference]--;
        this.note(difference, () => identifyRecord(record).key);
        found.push({ table: table.name, condition: batch.conditionFor(index) });
      });
      yield found;
      if (!wantsMore() || !this.destination.isOpen) return;
    }
  }

  private wants(difference: Difference, left: Counts, all: boolean): boolean {
    return left[difference] > 0 && (all || this.hasRoomFor(difference));
  }

  private hasRoomFor(difference: Difference): boolean {
    const { keys, hasSecretKey } = this.destination;
    return !hasSecretKey && keys[difference].length < this.mostKeys;
  }

  private note(difference: Difference, text: () => string): void {
    if (!this.hasRoomFor(difference)) return;
    this.destination.keys[difference].push(text().slice(0, LONGEST_KEY_SHOWN));
  }
}
