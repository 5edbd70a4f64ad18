import { hash } from 'node:crypto';

/** Each actor has a sequence of its own, so that timing cannot change another's choices. */
export class Random {
  private drawn = 0;

  constructor(
    private readonly seed: number,
    private readonly actor: string,
  ) {}

  /** From 0 up to, but not including, 1. */
  fraction(): number {
    const digest = hash('md5', `${this.seed} ${this.actor} ${this.drawn++}`, 'buffer');
    return digest.readUInt32BE() / 2 ** 32;
  }

  /** Both ends included. */
  between(low: number, high: number): number {
    return low + Math.floor(this.fraction() * (high - low + 1));
  }

  pick<T>(items: readonly T[]): T {
    return items[this.between(0, items.length - 1)]!;
  }

  shuffled<T>(items: readonly T[]): T[] {
    const left = [...items];
    return items.map(() => left.splice(this.between(0, left.length - 1), 1)[0]!);
  }
}
