// MySQL's binary JSON. A document is a type byte and a value. A container is its count and size,
// an object's key entries (offset, length), the value entries (type, then the value if it fits,
// or else its offset) and last the keys and values, perhaps with holes left by updates.

const SMALL_OBJECT = 0;
const LARGE_OBJECT = 1;
const SMALL_ARRAY = 2;
const LARGE_ARRAY = 3;
export const LITERAL = 4;
export const INT16 = 5;
export const UINT16 = 6;
export const INT32 = 7;
export const UINT32 = 8;
export const INT64 = 9;
export const UINT64 = 10;
export const DOUBLE = 11;
export const STRING = 12;
export const OPAQUE = 15;

/** Twice what the server allows. */
export const MAX_DEPTH = 200;

export function isContainer(type: number): boolean {
  return type <= LARGE_ARRAY;
}

export function isObject(type: number): boolean {
  return type <= LARGE_OBJECT;
}

/** The bytes of each count, size and offset in a container. */
export function widthOf(containerType: number): number {
  return containerType === SMALL_OBJECT || containerType === SMALL_ARRAY ? 2 : 4;
}

export function isInlined(type: number, width: number): boolean {
  return type >= LITERAL && type <= (width === 2 ? UINT16 : UINT32);
}

/** `fault` must hold no row data. */
export function damagedJson(fault: string): Error {
  return new Error(`A binary JSON value is damaged: ${fault}.`);
}
