import fs from 'node:fs';
import { configureTakeover } from '../../../src/state/debezium/index.js';
import { stateOptions } from '../../../src/state/index.js';
import { projectPath } from '../../../tools/support/project.js';
import { S, settingsOf } from '../../config/fixture.js';

/** Written by Debezium 3.6.1, for the prefix `t` and the sink `stdout`. */
export const recorded = (name) =>
  fs.readFileSync(projectPath(`test/state/debezium/recorded/${name}`));

export const keyOf = (name, server = 't') => JSON.stringify([name, { server }]);

/** The offset and the whole history, or undefined. Keys that do not say otherwise are the source's. */
export async function find(properties, owner = {}) {
  const lines = Object.entries(properties).map(
    ([key, value]) => `${/^(debezium|tailrace)\./.test(key) ? '' : S}${key}=${String(value)}`,
  );
  const settings = settingsOf(lines.join('\n'));
  const finder = await configureTakeover(settings, settings.read(stateOptions));
  settings.assertValid();
  const state = await finder({ pipeline: 't', sinkType: 'kafka', ...owner });
  if (!state) return undefined;
  const history = [];
  for await (const record of state.history?.records() ?? []) history.push(record);
  return { offset: state.offset, history };
}
