import type { PipelineParts } from '../../engine/pipeline.js';
import type { Signals } from '../../engine/signals/index.js';
import { FatalError } from '../../errors.js';
import type { HttpOptions } from '../../monitor/http/options.js';
import type { MonitorContext } from '../../monitor/monitor.js';
import type { FindDebeziumState } from '../../state/debezium/index.js';
import type { StateStore } from '../../state/store.js';
import type { ConfiguredDestinations } from './sinks.js';

export interface CommonOptions {
  readonly config?: string;
}

/** Made, but not yet connected to anything. */
export interface Gateway extends PipelineParts, ConfiguredDestinations {
  readonly findDebeziumState: FindDebeziumState;
  /** For an empty store. Throws if the pipeline's state is in one that was configured before. */
  readonly assertNoStateLeftBehind: () => void;
  /** The name of its state. */
  readonly pipeline: string;
  readonly signals: Signals;
  /** Where `tailrace position set` keeps the state that it replaces. */
  readonly createBackupStore: () => StateStore;
  readonly http: HttpOptions;
  readonly monitoring: MonitorContext;
  readonly redact: (text: string) => string;
}

/** Runs a command on the configured parts. Any failure is reported, and sets the exit code. */
export async function withGateway(
  { config }: CommonOptions,
  command: (gateway: Gateway) => Promise<void>,
  { logsFailure = false } = {},
): Promise<void> {
  // For a person to read, wherever stderr goes and whatever the log's level is.
  const print = (text: string): void => void process.stderr.write(`${text}\n`);
  let report = print;
  const fail = (error: unknown): void => {
    const isExpected = error instanceof FatalError;
    report(
      isExpected
        ? error.message
        : `Internal error; please report it. ${(error as Error).stack ?? String(error)}`,
    );
    process.exitCode = 1;
  };
  process.on('uncaughtException', (error) => {
    fail(error);
    process.exit();
  });
  try {
    // Loaded only now, so that help and mistakes of usage are answered at once.
    const gateway = await (await import('./assemble.js')).assemble(config);
    report = (text) => (logsFailure ? gateway.log.error(text) : print(gateway.redact(text)));
    await command(gateway);
  } catch (error) {
    fail(error);
  }
}
