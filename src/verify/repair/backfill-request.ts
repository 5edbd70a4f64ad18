import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { escapeRegExp } from '../../config/key-pattern.js';
import {
  GatewayBusy,
  SIGNALS_PATH,
  SNAPSHOTS_PATH,
  type SnapshotsReport,
} from '../../engine/signals/progress.js';
import { FatalError } from '../../errors.js';

const POLL_MS = 50;
const LONGEST_WAIT_FOR_TURN_MS = 120_000;

export interface GatewayClient {
  get<T>(path: string): Promise<T>;
  post<T>(path: string, content: unknown): Promise<T>;
}

/** Resolves once the gateway has read the table's rows that meet the filter, or all of them. */
export async function backfill(
  gateway: GatewayClient,
  table: string,
  filter: string | undefined,
): Promise<void> {
  const id = `repair-${randomUUID()}`;
  const pattern = escapeRegExp(table);
  const conditions = filter ? [{ 'data-collection': pattern, filter }] : [];
  const data = { 'data-collections': [pattern], 'additional-conditions': conditions };
  const fail = (reason: string, remedy?: string): never => {
    throw new FatalError(`The gateway has not sent the rows of ${table}. ${reason}`, remedy);
  };

  for (const askedAt = performance.now(); ; await sleep(POLL_MS)) {
    try {
      await gateway.post(SIGNALS_PATH, { id, type: 'execute-snapshot', data });
      break;
    } catch (error) {
      if (!(error instanceof GatewayBusy)) throw error;
    }
    if (performance.now() - askedAt > LONGEST_WAIT_FOR_TURN_MS)
      fail('It is not taking signals.', 'See its log.');
  }
  for (; ; await sleep(POLL_MS)) {
    const { tables, paused } = await gateway.get<SnapshotsReport>(SNAPSHOTS_PATH);
    const { state = 'done', problem } = tables.find((each) => each.id === id) ?? {};
    if (state === 'done') return;
    if (state === 'failed' || state === 'stopped') fail(problem ?? 'The backfill was stopped.');
    if (paused) fail('Backfills are paused.', 'It will after `tailrace snapshot --resume`.');
  }
}
