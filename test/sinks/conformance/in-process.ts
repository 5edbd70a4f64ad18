// The real engine and sink, wired as the command wires them, behind a source that a test feeds.
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { configureDestinations, openSink } from '../../../src/cli/wiring/sinks.js';
import { loadSettings } from '../../../src/config/load.js';
import { configureConverters } from '../../../src/converters/index.js';
import { tempDir } from '../../../tools/support/cleanup.js';
import { writeProperties } from '../../../tools/support/properties.js';
import { recordingLog, startPipeline } from '../../engine/harness.js';

/** So that a slow restart on a busy machine is not taken for a fault. */
const PATIENT_MS = 110_000;

/**
 * Opens the sinks that the properties name and starts a pipeline, as `startPipeline` does.
 * `valueConverter` replaces the configured one.
 */
export async function startDelivering(properties, { valueConverter } = {}) {
  const cwd = tempDir('sink');
  const all = { 'debezium.format.schemas.enable': false, ...properties };
  const file = writeProperties(path.join(cwd, 'a.properties'), all);
  const settings = loadSettings({ file, cwd, env: {} });
  const createConverters = await configureConverters(settings);
  const createDestinations = await configureDestinations(settings);
  settings.ignore('debezium.source.');
  settings.assertValid();

  const log = recordingLog();
  const configured = createConverters({ log });
  const converters = { ...configured, value: valueConverter ?? configured.value };
  const { key, value, header } = converters;
  const formats = { key: key.format, value: value.format, header: header.format };
  const destinations = createDestinations({ log, formats }, 't');
  const close = () => Promise.all(destinations.connections.map(({ sink }) => sink.close()));
  onTestFinished(close);
  await Promise.all(destinations.connections.map(openSink));
  let attempts = 0;
  let timeoutMs = PATIENT_MS;
  const sinks = destinations.sinks.map(({ name, sink }) => ({
    name,
    sink: {
      limits: Object.create(sink.limits, { deliveryTimeoutMs: { get: () => timeoutMs } }),
      wants: sink.wants,
      skips: sink.skips?.bind(sink),
      send(messages, signal) {
        attempts++;
        return sink.send(messages, signal);
      },
    },
  }));
  const running = startPipeline({ ...destinations, sinks, converters, log });
  return Object.assign(running, {
    close,
    attempts: () => attempts,
    setDeliveryTimeout: (ms) => (timeoutMs = ms),
  });
}
