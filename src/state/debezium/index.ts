// Finds Debezium's state where its properties say that it is. A store's client is loaded only if
// that store is named, and connects only while Tailrace has no checkpoint of its own.
import { resolve } from 'node:path';
import type { ValuesOf } from '../../config/option.js';
import type { Settings } from '../../config/settings.js';
import { DEFAULT_OFFSET_FILE, stateOptions, takeoverOptions } from '../options.js';
import { historyFile, offsetFile } from './files.js';
import { findDebeziumState, type Owner } from './find.js';
import type { DebeziumState, OffsetEntry, Stored } from './state.js';

type StateValues = ValuesOf<typeof stateOptions>;

export type FindDebeziumState = (owner: Owner) => Promise<DebeziumState | undefined>;

const OFFSETS = `${stateOptions.prefix}offset.storage.`;
const HISTORY = `${stateOptions.prefix}schema.history.internal.`;

/** Reads the options now; call the result once they are known to be valid. */
export async function configureTakeover(
  settings: Settings,
  state: StateValues,
): Promise<FindDebeziumState> {
  const { enabled, chosenName } = settings.read(takeoverOptions);
  const offsets = await offsetsOf(settings, state);
  const history = await historyOf(settings, state);
  return async (owner) =>
    enabled && offsets
      ? findDebeziumState({ offsets, history }, { ...owner, chosenName })
      : undefined;
}

async function offsetsOf(
  settings: Settings,
  state: StateValues,
): Promise<Stored<OffsetEntry> | undefined> {
  switch (state.store) {
    case 'file':
      return offsetFile(resolve(state.offsetFile ?? DEFAULT_OFFSET_FILE));
    case 'kafka':
      return (await import('./kafka.js')).kafkaOffsets(settings, state.offsetTopic!);
    case 'redis':
      return (await import('./redis.js')).redisOffsets(
        settings,
        `${OFFSETS}redis.`,
        state.offsetKey,
      );
    case 'jdbc':
      return (await import('./jdbc.js')).jdbcOffsets(
        settings,
        `${OFFSETS}jdbc.`,
        state.offsetTable,
      );
    case 'memory':
      return undefined;
  }
}

async function historyOf(
  settings: Settings,
  state: StateValues,
): Promise<Stored<string> | undefined> {
  const { historyFile: file, historyTopic: topic, historyKey: key, historyTable: table } = state;
  // Debezium's default is Kafka, which it cannot have used without a topic.
  const kind = /(File|Kafka|Redis|Jdbc)\w+$/.exec(state.history ?? '')?.[1];
  switch (state.history === undefined ? (topic ? 'Kafka' : 'File') : kind) {
    case 'File':
      return file === undefined ? undefined : historyFile(resolve(file));
    case 'Kafka':
      return topic ? (await import('./kafka.js')).kafkaHistory(settings, topic) : undefined;
    case 'Redis':
      return (await import('./redis.js')).redisHistory(settings, `${HISTORY}redis.`, key);
    case 'Jdbc':
      return (await import('./jdbc.js')).jdbcHistory(settings, `${HISTORY}jdbc.`, table);
    default:
      return undefined;
  }
}
