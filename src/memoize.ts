const MOST_ENTRIES = 10_000;

/** Derives once per object, such as a schema, and forgets along with it. */
export function memoize<K extends object, V>(derive: (key: K) => V): (key: K) => V {
  const results = new WeakMap<K, V>();
  // Records come in runs of one table.
  let lastKey: K | undefined;
  let last: V;
  return (key) => {
    if (key === lastKey) return last;
    let result = results.get(key) as V;
    if (result === undefined && !results.has(key)) results.set(key, (result = derive(key)));
    lastKey = key;
    return (last = result);
  };
}

/** Keys may come from rows, so it starts afresh when there are too many. */
export class BoundedCache<K, V extends NonNullable<unknown>> {
  private readonly results = new Map<K, V>();

  constructor(private readonly mostEntries = MOST_ENTRIES) {}

  get(key: K, derive: (key: K) => V): V {
    let result = this.results.get(key);
    if (result === undefined) {
      if (this.results.size >= this.mostEntries) this.results.clear();
      this.results.set(key, (result = derive(key)));
    }
    return result;
  }
}

/** Derives once per text or number, such as a topic. */
export function memoizeBy<K extends string | number, V extends NonNullable<unknown>>(
  derive: (key: K) => V,
): (key: K) => V {
  const cache = new BoundedCache<K, V>();
  return (key) => cache.get(key, derive);
}
