import { messageOf } from '../errors.js';
import type { ChangeRecord } from '../record/change-record.js';
import type { Predicate } from './predicates.js';
import type { Transform, Transformed } from './transform.js';

export interface Step {
  /** Such as `unwrap (ExtractNewRecordState)`. */
  readonly label: string;
  readonly transform: Transform;
  readonly selects: Predicate | undefined;
}

type Outcome = Transformed | Promise<Transformed>;

/** Runs steps in order. It makes a promise or an array only after a step has returned one. */
export class Chain implements Transform {
  readonly hidesKeys: boolean;

  constructor(private readonly steps: readonly Step[]) {
    this.hidesKeys = steps.some(({ transform }) => transform.hidesKeys);
  }

  apply(record: ChangeRecord): Outcome {
    return this.run(record, 0);
  }

  private run(input: ChangeRecord, start: number): Outcome {
    let record = input;
    for (let at = start; at < this.steps.length; at++) {
      const step = this.steps[at]!;
      if (step.selects && !step.selects(record)) continue;
      let result: Outcome;
      try {
        result = step.transform.apply(record);
      } catch (error) {
        throw failureOf(step, error);
      }
      if (result === null) return null;
      if (result instanceof Promise) return this.resumeLater(result, at);
      if (Array.isArray(result)) return this.resume(result, at + 1);
      record = result as ChangeRecord;
    }
    return record;
  }

  private async resumeLater(pending: Promise<Transformed>, at: number): Promise<Transformed> {
    const result = await pending.catch((error: unknown) => {
      throw failureOf(this.steps[at]!, error);
    });
    if (result === null) return null;
    return Array.isArray(result)
      ? this.resume(result, at + 1)
      : this.run(result as ChangeRecord, at + 1);
  }

  /** One record after another, so that later steps see them in order. */
  private resume(
    records: readonly ChangeRecord[],
    start: number,
    next = 0,
    done: ChangeRecord[] = [],
  ): Outcome {
    const keep = (result: Transformed): void => {
      for (const record of [result ?? []].flat()) done.push(record);
    };
    for (let index = next; index < records.length; index++) {
      const result = this.run(records[index]!, start);
      if (result instanceof Promise) {
        return result.then(keep).then(() => this.resume(records, start, index + 1, done));
      }
      keep(result);
    }
    return done;
  }
}

function failureOf({ label }: Step, cause: unknown): Error {
  return new Error(`in transform ${label}, ${messageOf(cause)}`, { cause });
}
