import type { Takeover } from '../source/source.js';
import type { Gateway } from './wiring/with-gateway.js';

/** For a pipeline with no checkpoint of its own. Undefined if Debezium has none either. */
export async function takeOver({
  source,
  sinks,
  findDebeziumState,
}: Gateway): Promise<(Takeover & { readonly location: string }) | undefined> {
  const state = await findDebeziumState({ pipeline: source.name, sinkType: sinks[0]?.name });
  return state && { ...(await source.takeOver(state)), location: state.location };
}
