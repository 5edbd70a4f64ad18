/** For `until`: whatever takes longer than this after a fault has ended is stuck. */
export const PATIENCE = { timeoutMs: 300_000, intervalMs: 200 };
