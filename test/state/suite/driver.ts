import type { TcpProxy } from '../../../tools/servers/proxy.js';
import type { Properties } from '../../../tools/support/properties.js';

/** One service that holds state, for all tests of a file. Each test has a pipeline of its own. */
export interface StoreService {
  /** Whole keys, which select the store. They may differ by pipeline. */
  properties(pipeline: string): Properties;
  /** What they reach a shared store through. Absent for a store that is not shared. */
  readonly proxy?: Pick<TcpProxy, 'cut' | 'stall' | 'resume'>;
  /** Removes one of the two documents, as a careless operator might. */
  remove(pipeline: string, part: 'head' | 'schemas'): Promise<unknown>;
  /** Replaces the text of the head. */
  rewriteHead(pipeline: string, edit: (text: string) => string): Promise<unknown>;
  /** Anything that changes, by `toEqual`, when and only when the schemas are written again. */
  schemasVersion(pipeline: string): Promise<unknown>;
  stop(): Promise<unknown>;
}

export type StartService = () => Promise<StoreService>;
