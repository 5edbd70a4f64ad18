export const STATE_TABLE = 'tailrace_state';
export const LEASE_TABLE = 'tailrace_lease';

/** In whatever database: a source may hold its own pipeline's state, and that of others. */
export function isStoreTable(name: string): boolean {
  return name === STATE_TABLE || name === LEASE_TABLE;
}
