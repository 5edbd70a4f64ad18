import { objectList } from '../object-list.js';
import { messageOf } from '../errors.js';
import type { ChangeRecord } from '../record/change-record.js';
import { required } from '../record/schema.js';
import type { Transform, Transformed } from '../transforms/transform.js';
import { identifyRecord, WITHHELD } from './describe.js';
import type { Triage } from './dead-letters/triage.js';

const ID_SCHEMA = required('string');

export interface TransformResult {
  readonly records: readonly ChangeRecord[];
  /** What stops capture, after those records. */
  readonly failure?: unknown;
}

/** Awaits only where the transform returns a promise. */
export async function transformAll(
  transform: Transform,
  input: readonly ChangeRecord[],
  triage: Triage,
): Promise<TransformResult> {
  const records = objectList<ChangeRecord>();
  for (let at = 0; at < input.length; at++) {
    const record = input[at]!;
    try {
      const result = transform.apply(record);
      collect(result instanceof Promise ? await result : result, records);
      if (!triage.runs.isEmpty) triage.runs.succeeded(record);
    } catch (error) {
      const identity = { ...identifyRecord(record), ...(transform.hidesKeys && { key: WITHHELD }) };
      const failure = triage.judge(identity, messageOf(error), error);
      if (failure) return { records, failure };
    }
  }
  return { records };
}

function collect(result: Transformed, records: ChangeRecord[]): void {
  if (result === null) return;
  if (!Array.isArray(result)) return void records.push(result as ChangeRecord);
  // A sink that drops repeated ids would keep only one of several records made from one change.
  (result as readonly ChangeRecord[]).forEach((record, index) => {
    const { id } = record;
    const numbered = { toString: () => `${id.toString()}/${index}` };
    records.push(index === 0 ? record : { ...record, id: numbered });
  });
}

export function withIdHeader(records: readonly ChangeRecord[], name: string): ChangeRecord[] {
  return records.map((record) => ({
    ...record,
    headers: [...record.headers, { name, schema: ID_SCHEMA, value: record.id.toString() }],
  }));
}
