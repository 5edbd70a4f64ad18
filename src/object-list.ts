/**
 * An empty array for a hot loop to push objects onto. V8 makes `[]` for small integers, so the first
 * object would throw away the loop's compiled code, and each later push would be a call.
 */
export function objectList<T extends object>(): T[] {
  return [{} as T].slice(1);
}
