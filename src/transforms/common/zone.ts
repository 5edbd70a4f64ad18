import { memoizeBy } from '../../memoize.js';
import { DAY_MS } from './time.js';

/** Offsets are in milliseconds east of UTC. */
export class Zone {
  readonly offsetAt: (instant: number) => number;

  /** Throws unless it is an IANA name or an offset. */
  constructor(name: string) {
    if (/^[+-](?:0\d|1[0-8])(?::[0-5]\d){1,2}$/.test(name)) {
      const offset = offsetIn(name);
      this.offsetAt = () => offset;
      return;
    }
    const format = new Intl.DateTimeFormat('en-US', { timeZone: name, timeZoneName: 'longOffset' });
    const lookUp = (instant: number): number => offsetIn(format.format(instant));
    // Intl is slow, so it is asked for each instant only on a day with a transition.
    const atStartOf = memoizeBy((day: number) => lookUp(day * DAY_MS));
    this.offsetAt = (instant) => {
      const day = Math.floor(instant / DAY_MS);
      const offset = atStartOf(day);
      return offset === atStartOf(day + 1) ? offset : lookUp(instant);
    };
  }

  /** A wall-clock time that is skipped or repeated takes the offset from before the transition. */
  offsetOfLocal(local: number): number {
    const before = this.offsetAt(local - DAY_MS);
    const after = this.offsetAt(local + DAY_MS);
    if (before === after || this.offsetAt(local - before) === before) return before;
    return this.offsetAt(local - after) === after ? after : before;
  }
}

/** Of the offset that ends the text; 0 if none does. */
export function offsetIn(text: string): number {
  const [, sign, hours = 0, minutes = 0, seconds = 0] =
    /([+-])(\d\d):(\d\d)(?::(\d\d))?$/.exec(text) ?? [];
  const size = (Number(hours) * 60 + Number(minutes)) * 60 + Number(seconds);
  return (sign === '-' ? -size : size) * 1000;
}
