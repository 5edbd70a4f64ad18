import { messageOf } from '../errors.js';
import type { ChangeRecord } from '../record/change-record.js';
import type { AuditBatch } from '../source/audit.js';
import type { Transform } from '../transforms/transform.js';
import { Obstacle, type Effect } from './copies/copy.js';
import type { Destination, Member } from './destination.js';
import { DROPS_ROWS, listOf } from './form.js';

export type OnEffect = (
  effect: Effect,
  member: Member,
  /** As the transforms left it. */
  record: ChangeRecord,
  index: number,
) => void;

/** Takes the source's records down the gateway's own path, as far as their digests. */
export class RecordPath {
  private readonly members: ReadonlyMap<string | null, Member>;

  constructor(
    destinations: readonly Destination[],
    private readonly transform: Transform | undefined,
  ) {
    const members = destinations.flatMap((destination) => destination.members);
    this.members = new Map(members.map((member) => [member.table.name, member]));
  }

  /** Whether the gateway has something to deliver for it. */
  concerns({ kind, origin }: ChangeRecord): boolean {
    return kind !== 'ddl' && this.members.get(origin.table)?.destination.isOpen === true;
  }

  /** What cannot be digested closes only its own destination. */
  async digest({ records, altered = [] }: AuditBatch, onEffect: OnEffect): Promise<void> {
    for (const name of altered) {
      const member = this.members.get(name);
      if (member) member.destination.isDisturbed = true;
    }
    for (let index = 0; index < records.length; index++) {
      const record = records[index]!;
      if (!this.concerns(record)) continue;
      const member = this.members.get(record.origin.table)!;
      const { destination, number } = member;
      if (record.kind === 'truncate') {
        destination.isDisturbed = true;
        continue;
      }
      try {
        const result = this.transform ? this.transform.apply(record) : record;
        const sent = listOf(result instanceof Promise ? await result : result);
        const isRemoval = record.kind === 'delete' || record.kind === 'tombstone';
        if (sent.length !== 1 && !isRemoval) throw new Obstacle(DROPS_ROWS);
        for (const each of sent) {
          for (const effect of destination.target.effectsOf(each, number)) {
            onEffect(effect, member, each, index);
          }
        }
      } catch (error) {
        destination.obstacle =
          error instanceof Obstacle
            ? error.message
            : `A row of ${member.table.name} cannot be made into a record: ${messageOf(error)}`;
      }
    }
  }
}
