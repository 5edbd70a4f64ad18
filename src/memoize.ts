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

/** Lets equal things be one, and keeps none alive: DDL leaves a trail of shapes that no table has. */
export class SharedWhileUsed<V extends object> {
  private readonly results = new Map<string, WeakRef<V>>();
  private departures = this.watchDepartures();

  constructor(private readonly mostEntries = MOST_ENTRIES) {}

  get(key: string, derive: () => V): V {
    const known = this.results.get(key)?.deref();
    if (known) return known;
    if (this.results.size >= this.mostEntries) {
      this.results.clear();
      // It holds the keys too.
      this.departures = this.watchDepartures();
    }
    const result = derive();
    this.results.set(key, new WeakRef(result));
    this.departures.register(result, key);
    return result;
  }

  private watchDepartures(): FinalizationRegistry<string> {
    return new FinalizationRegistry((key) => {
      if (!this.results.get(key)?.deref()) this.results.delete(key);
    });
  }
}

/** Derives once per text or number, such as a topic. */
export function memoizeBy<K extends string | number, V extends NonNullable<unknown>>(
  derive: (key: K) => V,
): (key: K) => V {
  const cache = new BoundedCache<K, V>();
  return (key) => cache.get(key, derive);
}
