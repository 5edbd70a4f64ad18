import type { ValueWriter } from '../../../record/schema.js';

/** Pushes the value of one cell that is not NULL. The range excludes any length prefix. */
export type Decode = (buffer: Buffer, start: number, end: number, writer: ValueWriter) => void;
