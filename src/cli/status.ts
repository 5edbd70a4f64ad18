import { STATUS_PATH } from '../monitor/routes.js';
import type { Status } from '../monitor/status/status.js';
import { formatStatus } from '../monitor/status/terminal.js';
import { reachGateway } from './running-gateway.js';
import type { Gateway } from './wiring/with-gateway.js';

export interface StatusOptions {
  readonly json?: true;
  readonly all?: true;
}

/** Tells a gateway that runs but is not ready from none at all, which gives 1. */
const NOT_READY = 2;

export async function status(gateway: Gateway, { json, all }: StatusOptions): Promise<void> {
  const report = await (await reachGateway(gateway)).get<Status>(STATUS_PATH);
  const { stdout } = process;
  const text = json
    ? `${JSON.stringify(report, undefined, 2)}\n`
    : formatStatus(report, { colour: stdout.isTTY && stdout.hasColors(), all: all ?? false });
  // A reader such as `head` may leave early.
  await new Promise((resolve) => stdout.once('error', resolve).write(text, resolve));
  if (!report.isReady) process.exitCode = NOT_READY;
}
