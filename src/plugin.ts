import type { OptionGroup, Options, Values } from './config/option.js';
import type { Logger } from './monitor/logger.js';

export interface PluginContext {
  readonly log: Logger;
}

/** A part that the properties select, with the options that it takes. */
export interface Plugin<Part, O extends Options = Options, Context = PluginContext> {
  readonly options: OptionGroup<O>;
  /** Called once all options are valid. It does no I/O. */
  create(values: Values<O>, context: Context): Part;
}
