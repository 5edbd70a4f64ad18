import { messageOf } from '../errors.js';
import type { AuditedTable, TableListing } from '../source/audit.js';
import type { Transform } from '../transforms/transform.js';
import type { Copy, Form, Target } from './copies/copy.js';
import { tryOut } from './form.js';
import { noCounts, type Counts, type Difference } from './tally/tally.js';

export interface Outcome {
  /** The topic or target table, if that is known. */
  readonly name: string | undefined;
  readonly tables: readonly string[];
  readonly counts: Counts;
  /** The first few of each kind; none if they are secret. */
  readonly keys: Readonly<Record<Difference, readonly string[]>>;
  readonly hasSecretKey: boolean;
  /** Rows that are not in a topic whose old messages are gone, and so may have been. */
  readonly expired: number;
  /** Why there is no verdict. */
  readonly obstacle: string | undefined;
}

export interface Member {
  /** Among all the tables of a comparison. */
  readonly number: number;
  readonly table: AuditedTable;
  readonly destination: Destination;
}

/** The tables that share a topic or target table, which can only be judged together. */
export class Destination implements Outcome {
  readonly tables: string[] = [];
  readonly members: Member[] = [];
  readonly counts = noCounts();
  readonly keys: Record<Difference, string[]> = { missing: [], stale: [], surplus: [] };
  expired = 0;
  obstacle: string | undefined;
  /** DDL or a truncate came between the readings, so it has to be compared again. */
  isDisturbed = false;
  hasSecretKey = false;
  target!: Target;

  constructor(readonly name: string | undefined) {}

  get isOpen(): boolean {
    return this.obstacle === undefined && !this.isDisturbed;
  }
}

/** Those of the wanted tables, each with every other table that is sent there too. */
export async function planDestinations(
  listings: readonly TableListing[],
  wanted: ReadonlySet<string>,
  transform: Transform | undefined,
  copy: Copy,
): Promise<Destination[]> {
  const all = new Map<string | TableListing, Destination>();
  const forms = new Map<number, Form>();
  for (const [number, listing] of listings.entries()) {
    const { name, table } = listing;
    const trial = table && (await tryOut(table.samples(), transform, copy));
    const places = trial?.destinations.length ? trial.destinations : [undefined];
    for (const place of places) {
      const destination = all.get(place ?? listing) ?? new Destination(place);
      all.set(place ?? listing, destination);
      destination.tables.push(name);
      destination.obstacle ??= listing.obstacle ?? trial?.obstacle;
      if (!trial?.form) continue;
      forms.set(number, trial.form);
      destination.members.push({ number, table: table!, destination });
      destination.hasSecretKey ||= trial.form.sample.origin.hasSecretKey;
    }
  }
  const chosen = [...all.values()].filter(({ tables }) => tables.some((name) => wanted.has(name)));
  for (const [tag, destination] of chosen.entries()) {
    if (!destination.isOpen) continue;
    const own = destination.members.map(({ number }) => [number, forms.get(number)!] as const);
    try {
      destination.target = copy.target(new Map(own), tag);
    } catch (error) {
      destination.obstacle = messageOf(error);
    }
  }
  return chosen;
}
