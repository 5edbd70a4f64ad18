// The one place that wires the parts together.
import { loadSettings } from '../../config/load.js';
import { configureConverters } from '../../converters/index.js';
import { notificationOptions, withNotifications } from '../../engine/notifications.js';
import { engineOptions } from '../../engine/options.js';
import { configureSignals } from '../../engine/signals/index.js';
import { FatalError } from '../../errors.js';
import { readHttpOptions } from '../../monitor/http/options.js';
import type { Logger } from '../../monitor/logger.js';
import { createLogger, loggingOptions } from '../../monitor/logging.js';
import { monitorOptions } from '../../monitor/options.js';
import { configureMysql } from '../../source/mysql/index.js';
import { configureTakeover } from '../../state/debezium/index.js';
import { configureStore, stateOptions } from '../../state/index.js';
import { assertNoStateLeftBehind } from '../../state/left-behind.js';
import { configureTransforms } from '../../transforms/index.js';
import { withGuarantee } from './guarantee.js';
import { pipelineNameOptions } from './pipeline-name.js';
import { configureDestinations } from './sinks.js';
import type { Gateway } from './with-gateway.js';

export async function assemble(file: string | undefined): Promise<Gateway> {
  const settings = loadSettings({ cwd: process.cwd(), env: process.env, file });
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
