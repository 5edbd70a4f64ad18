import { describe, expect, it } from 'vitest';
import { SharedWhileUsed } from '../src/memoize.js';
import { collectGarbage } from './garbage.js';

describe('SharedWhileUsed', () => {
  it('gives the same object for as long as something holds it', async () => {
    const shared = new SharedWhileUsed();
    const held = shared.get('a', () => ({}));
    await collectGarbage();
    expect(shared.get('a', () => ({}))).toBe(held);
    expect(shared.get('b', () => ({}))).not.toBe(held);
  });

  it('keeps nothing alive', async () => {
    const shared = new SharedWhileUsed();
    const dropped = new WeakRef(shared.get('a', () => ({ version: 1 })));
    await collectGarbage();
    expect(dropped.deref()).toBeUndefined();
    expect(shared.get('a', () => ({ version: 2 }))).toEqual({ version: 2 });
  });

  it('starts afresh when there are too many keys', () => {
    const shared = new SharedWhileUsed(2);
    const held = ['a', 'b', 'c'].map((key) => shared.get(key, () => ({})));
    expect(shared.get('c', () => ({}))).toBe(held[2]);
    expect(shared.get('a', () => ({}))).not.toBe(held[0]);
  });
});
