import type { OptionGroup } from '../config/option.js';
import { loggingOptions } from '../monitor/logging.js';
import { stateOptions } from '../state/index.js';

/** Every group of options, in the order of the reference. */
export async function allOptionGroups(): Promise<OptionGroup[]> {
  const { kafkaOptions } = await import('../../sinks/kafka/options.js');
  return [stateOptions, kafkaOptions, loggingOptions];
}
