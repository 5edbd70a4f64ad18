import type { ChangeRecord } from '../../record/change-record.js';
import type { AuditedTable } from '../../source/audit.js';
import { valuesOf } from '../key-values.js';

export interface DeleteRequest {
  /** From the answer to the hold, which this request ends. */
  readonly hold: string;
  /** Each key is the JSON of each of its fields. */
  readonly deletes: readonly { readonly table: string; readonly key: readonly string[] }[];
}

export function parseDeleteRequest(body: string): DeleteRequest | undefined {
  const isText = (value: unknown): boolean => typeof value === 'string';
  try {
    const request = JSON.parse(body) as DeleteRequest;
    const isValid =
      isText(request.hold) &&
      request.deletes.every(({ table, key }) => isText(table) && key.every(isText));
    return isValid ? request : undefined;
  } catch {
    return undefined;
  }
}

/** Undefined unless every key is one of its table. */
export function deletionsIn(
  { deletes }: DeleteRequest,
  tableNamed: (name: string) => AuditedTable | undefined,
): ChangeRecord[] | undefined {
  const names = new Set(deletes.map(({ table }) => table));
  const tables = new Map([...names].map((name) => [name, tableNamed(name)]));
  const records: ChangeRecord[] = [];
  for (const { table: name, key } of deletes) {
    const table = tables.get(name);
    const values = table && valuesOf(table.keyFields, key);
    if (!values?.length) return undefined;
    records.push(...table!.deletion(values));
  }
  return records;
}
