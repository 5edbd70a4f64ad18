import type { Options } from '../config/option.js';
import type { Plugin } from '../plugin.js';
import type { ChangeRecord } from '../record/change-record.js';

/** One record, several, or null to drop it. */
export type Transformed = ChangeRecord | readonly ChangeRecord[] | null;

export interface Transform {
  /** It masks or removes something that a key may hold, so an error must not show its input's key. */
  readonly hidesKeys?: boolean;
  /** Called in commit order; a promise is awaited before the next call. */
  apply(record: ChangeRecord): Transformed | Promise<Transformed>;
}

export type TransformPlugin<O extends Options = Options> = Plugin<Transform, O>;

export function defineTransform<O extends Options>(plugin: TransformPlugin<O>): TransformPlugin<O> {
  return plugin;
}
