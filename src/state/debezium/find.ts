// Picks one pipeline's offset and history out of stores that may hold those of others too.
import { isDeepStrictEqual } from 'node:util';
import { FatalError, reasonOf } from '../../errors.js';
import { damagedState, isJsonObject, START_AFRESH } from './state.js';
import type { DebeziumState, JsonObject, OffsetEntry, Stored } from './state.js';

interface DebeziumStores {
  readonly offsets: Stored<OffsetEntry>;
  readonly history: Stored<string> | undefined;
}

export interface Owner {
  /** The `topic.prefix`. */
  readonly pipeline: string;
  /** Debezium Server saves an offset under the type of its sink. */
  readonly sinkType: string | undefined;
  /** The user's choice among several such names. */
  readonly chosenName?: string | undefined;
}

/** Undefined if Debezium has never run this pipeline. */
export async function findDebeziumState(
  { offsets, history: stored }: DebeziumStores,
  owner: Owner,
): Promise<DebeziumState | undefined> {
  const { location } = offsets;
  const offset = choose(await offsetsByName(offsets, owner.pipeline), owner, location);
  const history = stored && {
    location: stored.location,
    records: () => recordsOf(stored, owner.pipeline),
  };
  if (offset) return { location, offset, ...(history && { history }) };
  for await (const _ of history?.records() ?? []) {
    throw new FatalError(
      `Debezium has run ${owner.pipeline}, as its schema history in ${history!.location} shows, but ${location} holds no offset for it.`,
      `Mount or restore the offsets. ${START_AFRESH}`,
    );
  }
  return undefined;
}

async function offsetsByName(
  store: Stored<OffsetEntry>,
  pipeline: string,
): Promise<Map<string, JsonObject>> {
  const { location } = store;
  const latest = new Map<string, string>();
  for await (const [text, value] of explained(store)) {
    const parsed = parse(text, location, 'the key of an offset');
    // Older releases wrap it as the JSON converter does.
    const key = isJsonObject(parsed) ? parsed.payload : parsed;
    if (!Array.isArray(key)) throw damagedState(location, 'the key of an offset is not a list');
    const [name, partition] = key as unknown[];
    if (!isJsonObject(partition) || partition.server !== pipeline) continue;
    if (value === null) latest.delete(String(name));
    else latest.set(String(name), value);
  }
  return new Map(
    [...latest].map(([name, text]) => [name, parseObject(text, location, 'the offset')]),
  );
}

function choose(
  offsets: ReadonlyMap<string, JsonObject>,
  { pipeline, sinkType, chosenName }: Owner,
  location: string,
): JsonObject | undefined {
  const named = offsets.get(chosenName ?? sinkType ?? '');
  if (named) return named;
  const [first, ...others] = offsets.values();
  if (chosenName === undefined && others.every((other) => isDeepStrictEqual(other, first))) {
    return first;
  }
  const names = [...offsets.keys()].join(', ') || 'no name';
  throw new FatalError(
    `${location} holds offsets of ${pipeline} under ${names}, and none under ${chosenName ?? sinkType}.`,
    'Set tailrace.takeover.name to the debezium.sink.type that Debezium last ran with.',
  );
}

async function* recordsOf(store: Stored<string>, pipeline: string): AsyncGenerator<JsonObject> {
  let number = 0;
  for await (const text of explained(store)) {
    const what = `record ${++number}`;
    if (text.trim() === '') continue;
    const record = parseObject(text, store.location, what);
    if (!isJsonObject(record.source)) throw damagedState(store.location, `${what} has no source`);
    if (record.source.server === pipeline) yield record;
  }
}

async function* explained<Item>(store: Stored<Item>): AsyncGenerator<Item> {
  try {
    yield* store.read();
  } catch (error) {
    if (error instanceof FatalError) throw error;
    const isFolder = (error as NodeJS.ErrnoException).code === 'EISDIR';
    throw new FatalError(
      `Cannot read Debezium's state in ${store.location}: ${reasonOf(error)}.`,
      isFolder
        ? 'Name a file in that folder.'
        : `It is needed until Tailrace has saved a position of its own. ${START_AFRESH}`,
      { cause: error },
    );
  }
}

function parseObject(text: string, location: string, what: string): JsonObject {
  const parsed = parse(text, location, what);
  if (!isJsonObject(parsed)) throw damagedState(location, `${what} is not a JSON object`);
  return parsed;
}

function parse(text: string, location: string, what: string): unknown {
  try {
    // Trimming drops the byte order mark that an editor may have added.
    return JSON.parse(text.trim());
  } catch {
    throw damagedState(location, `${what} is not valid JSON`);
  }
}
