// The timing of the election, on a clock that the test moves.
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { Election } from '../../src/state/leased/election.js';
import { Link } from '../../src/state/leased/link.js';
import { recordingLog } from '../engine/harness.js';
import { standBy } from './suite/harness.js';

vi.mock('node:timers/promises', () => ({
  setTimeout: (ms) => new Promise((resolve) => setTimeout(resolve, ms)),
}));

const LEASE_MS = 6000;
let stored;

beforeEach(() => {
  vi.useFakeTimers();
  stored = undefined;
});
afterEach(() => void vi.useRealTimers());

async function replica(leaseMs = LEASE_MS) {
  const self = { reads: true, writes: true };
  const replace = async (isAllowed, next) => {
    if (!self.writes) throw new Error('refused');
    if (isAllowed) stored = next;
    return isAllowed;
  };
  const backend = {
    readClaim: async () => (self.reads ? stored : Promise.reject(new Error('refused'))),
    takeClaim: (seen, next) => replace(seen === stored, next),
    updateClaim: (owner, next) => replace(owner === stored?.owner, next),
  };
  const link = new Link('memory', 0, recordingLog());
  onTestFinished(() => link.end(new Error('closed')));
  self.lease = new Election(backend, link, leaseMs, () => {});
  self.standby = standBy({ acquire: (standby) => self.lease.win(standby) });
  self.reach = (can) => Object.assign(self, { reads: can, writes: can });
  await vi.advanceTimersByTimeAsync(1);
  return self;
}

/** Moves on by so long, and fails if two ever trust the lease at once. */
async function pass(ms, ...replicas) {
  for (let left = ms; left > 0; left -= 50) {
    await vi.advanceTimersByTimeAsync(50);
    expect(replicas.filter(({ lease }) => lease.isValid()).length).toBeLessThan(2);
  }
}

test("a leader that is cut off stops before a standby starts, by the leader's duration", async () => {
  const [leader, other] = [await replica(), await replica(500)];
  await pass(3 * LEASE_MS, leader, other);
  expect([leader.lease.isValid(), other.standby.hasWon]).toEqual([true, false]);
  leader.reach(false);
  await pass(LEASE_MS + 500, leader, other);
  expect(other.lease.isValid()).toBe(true);
  leader.reach(true);
  await pass(1000, leader, other);
  expect(leader.lease.lost.reason.message).toContain('has taken over');
});

test.each([3_600_000, -3_600_000])(
  'a clock that is set by %i ms changes no leader',
  async (jump) => {
    const [leader, other] = [await replica(), await replica()];
    vi.setSystemTime(Date.now() + jump);
    await pass(2 * LEASE_MS, leader, other);
    expect([leader.lease.isValid(), other.standby.hasWon]).toEqual([true, false]);
    leader.reach(false);
    vi.setSystemTime(Date.now() + jump);
    await pass(LEASE_MS + 500, leader, other);
    expect(other.lease.isValid()).toBe(true);
  },
);

test('a machine that was suspended, which stops its steady clock, does not trust its lease', async () => {
  const { lease } = await replica();
  vi.setSystemTime(Date.now() + LEASE_MS);
  expect(lease.isValid()).toBe(false);
});

test.each([
  ['down', { reads: false, writes: false }],
  ['read-only', { writes: false }],
])('the leader stays after the store was %s, even if it is back later', async (_, outage) => {
  const [leader, other] = [await replica(), await replica()];
  for (const each of [leader, other]) Object.assign(each, outage);
  await pass(1.5 * LEASE_MS, leader, other);
  expect(leader.lease.isValid()).toBe(false);
  other.reach(true);
  await pass(1000, leader, other);
  leader.reach(true);
  await pass(LEASE_MS, leader, other);
  expect([leader.lease.isValid(), other.standby.hasWon]).toEqual([true, false]);
});

test('a claim that vanishes is not a released one', async () => {
  const [leader, other] = [await replica(), await replica()];
  leader.reach(false);
  stored = undefined;
  await pass(LEASE_MS + 500, leader, other);
  expect(other.lease.isValid()).toBe(true);
});
