// The one place that wires the parts together.
import { loadSettings } from '../config/load.js';
import type { Settings } from '../config/settings.js';
import { configureConverters } from '../converters/index.js';
import { notificationOptions, withNotifications } from '../engine/notifications.js';
import { engineOptions } from '../engine/options.js';
import type { PipelineParts } from '../engine/pipeline.js';
import { configureSignals, type Signals } from '../engine/signals/index.js';
import { FatalError } from '../errors.js';
import { type HttpOptions, readHttpOptions } from '../monitor/http/options.js';
import type { Logger } from '../monitor/logger.js';
import { createLogger, loggingOptions } from '../monitor/logging.js';
import type { MonitorContext } from '../monitor/monitor.js';
import { monitorOptions } from '../monitor/options.js';
import { configureMysql } from '../source/mysql/index.js';
import { configureTakeover, type FindDebeziumState } from '../state/debezium/index.js';
import { configureStore, stateOptions } from '../state/index.js';
import { assertNoStateLeftBehind } from '../state/left-behind.js';
import type { StateStore } from '../state/store.js';
import { configureTransforms } from '../transforms/index.js';
import { withGuarantee } from './guarantee.js';
import { pipelineNameOptions } from './pipeline-name.js';
import { configureDestinations, type ConfiguredDestinations } from './sinks.js';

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
): Promise<void> {
  // Until the settings are valid, their problems are for a person to read, wherever stderr goes.
  let report = (text: string): void => void process.stderr.write(`${text}\n`);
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
    const gateway = await assemble(
      loadSettings({ cwd: process.cwd(), env: process.env, file: config }),
    );
    report = (text) => gateway.log.error(text);
    await command(gateway);
  } catch (error) {
    fail(error);
  }
}

async function assemble(settings: Settings): Promise<Gateway> {
  const logging = settings.read(loggingOptions);
  const options = settings.read(engineOptions);
  const http = readHttpOptions(settings);
  const monitoring = settings.read(monitorOptions);
  const state = settings.read(stateOptions);
  const { name } = settings.read(pipelineNameOptions);
  const createStore = await configureStore(settings, state);
  const findDebeziumState = await configureTakeover(settings, state);
  const createSource = configureMysql(settings);
  const createSignals = await configureSignals(settings);
  const notifications = settings.read(notificationOptions);
  const createTransform = await configureTransforms(settings);
  const createConverters = await configureConverters(settings);
  const createDestinations = await configureDestinations(settings);
  settings.assertValid();

  const redact = (text: string): string => settings.redact(text);
  const log: Logger = createLogger(logging, redact);
  const source = createSource({ log, valueForm: createConverters.valueForm });
  // What state, leases and transactional ids are named after; topics follow `source.name`.
  const pipeline = name ?? source.name;
  const transform = createTransform({ log });
  const converters = createConverters({ log, source });
  const { key, value, header } = converters;
  const formats = { key: key.format, value: value.format, header: header.format };
  const destinations = createDestinations({ log, formats }, source.name);
  const readsRows = destinations.sinks.some(
    ({ sink: { wants } }) => wants?.records && !wants.bytes,
  );
  if (value.arrange && readsRows) {
    throw new FatalError(
      'The value format merges or drops records, and a sink needs them as they are.',
      'Remove debezium.format.value.',
    );
  }
  const store = await withGuarantee(createStore({ pipeline, log }), destinations, {
    pipeline,
    log,
  });
  return {
    source: withNotifications(source, notifications, log),
    pipeline,
    signals: createSignals({ prefix: source.name, pipeline, log, redact }),
    transform,
    converters,
    ...destinations,
    store,
    createBackupStore: () => createStore({ pipeline: `${pipeline}.position-backup`, log }),
    findDebeziumState,
    assertNoStateLeftBehind: () => assertNoStateLeftBehind(state, pipeline),
    options,
    http,
    monitoring: { ...monitoring, pipeline, redact, configuration: () => settings.effective() },
    log,
    redact,
  };
}
