import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { onTestFinished } from 'vitest';
import { loadSettings } from '../../../src/config/load.js';
import { configureStore, stateOptions } from '../../../src/state/index.js';
import { Child } from '../../../tools/support/child.js';
import { tempDir } from '../../../tools/support/cleanup.js';
import { projectPath } from '../../../tools/support/project.js';
import { writeProperties } from '../../../tools/support/properties.js';
import { recordingLog } from '../../engine/harness.js';

export const SHORT_LEASE = { 'tailrace.state.lease.ms': 600 };
/** For a test in which no lease may run out, however slow the machine. */
export const LONG_LEASE = { 'tailrace.state.lease.ms': 600_000 };

let pipelines = 0;
export const newPipeline = () => `pipeline-${process.pid}-${++pipelines}`;

function sourcesOf(properties) {
  const cwd = tempDir('store');
  return { cwd, env: {}, file: writeProperties(path.join(cwd, 'store.properties'), properties) };
}

/** It is closed when the test ends. Its `logged` holds what it has logged. */
export async function openStore(properties, pipeline) {
  const settings = loadSettings(sourcesOf(properties));
  const createStore = await configureStore(settings, settings.read(stateOptions));
  settings.assertValid();
  const log = recordingLog();
  const store = createStore({ pipeline, log });
  onTestFinished(() => store.close());
  return Object.assign(store, { logged: log.lines });
}

/** Starts to wait for the lease. */
export function standBy(store) {
  const stop = new AbortController();
  const standby = { leaders: [], hasWon: false, stop };
  const onWaiting = (leader) => standby.leaders.push(leader);
  standby.won = store.acquire({ signal: stop.signal, onWaiting }).then(() => {
    standby.hasWon = true;
  });
  // A test that cares awaits it.
  standby.won.catch(() => {});
  return standby;
}

const built = (file) => JSON.stringify(pathToFileURL(projectPath(`build/src/${file}`)));

/**
 * A process that saves 1, 2, 3… from the saved position, with new schemas on each odd number, and
 * prints each number once it is saved. Its schemas do not compress, and so take several steps.
 */
export function startWriter(properties, pipeline) {
  const script = `
    import { randomBytes } from 'node:crypto';
    import fs from 'node:fs';
    const { loadSettings } = await import(${built('config/load.js')});
    const { configureStore, stateOptions } = await import(${built('state/index.js')});
    const settings = loadSettings(${JSON.stringify(sourcesOf(properties))});
    const createStore = await configureStore(settings, settings.read(stateOptions));
    const log = { debug() {}, info() {}, warn() {}, error() {} };
    const store = createStore({ pipeline: ${JSON.stringify(pipeline)}, log });
    await store.acquire({ signal: new AbortController().signal, onWaiting() {} });
    let { position = 0, schemas } = (await store.load()) ?? {};
    const padding = randomBytes(300_000).toString('base64');
    for (;;) {
      if (++position % 2) schemas = { since: position, padding };
      await store.save({ position, schemas });
      fs.writeSync(1, position + '\\n');
    }`;
  const writer = new Child([process.execPath, '--input-type=module', '-e', script]);
  onTestFinished(() => writer.kill('SIGKILL'));
  return writer;
}

/** The schemas of so many tables, of about 1 kB each. */
export function schemasOf(tables) {
  const columns = (table) =>
    Array.from({ length: 12 }, (_, n) => ({
      name: `größe_${((table * 12 + n) ** 2).toString(36)}`,
      type: 'varchar',
      length: n,
      charset: 'utf8mb4',
    }));
  return Array.from({ length: tables }, (_, n) => ({ name: `t${n}`, columns: columns(n) }));
}
