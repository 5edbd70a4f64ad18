import { expect, test } from 'vitest';
import { parseTime } from '../../../src/cli/position/time.js';

const NOW = Date.parse('2026-03-14T11:00:00Z');

test.each([
  '2026-03-14T09:30:00Z',
  ' 2026-03-14 9:30 utc ',
  '2026-03-14 09:30:00 UTC',
  '2026-03-14T10:30+01:00',
  '2026-03-14 04:30:00.000000-05',
  '2026-03-14 15:00:00 +0530',
  '2026-03-14 11:30 GMT+2',
  '2026-03-13 23:30:00,0 -10:00',
  '1773480600',
  '1773480600000',
  '90 minutes ago',
  '1h30m',
  '1.5 Hours ago',
  '1 hour 30 min ago',
])('%s', (text) => {
  expect(new Date(parseTime(text, NOW)).toISOString()).toBe('2026-03-14T09:30:00.000Z');
});

test.each(['2026-03-14 09:30', '2026-03-14T09:30:00.5', '2026-03-14'])('%s has no zone', (text) => {
  expect(() => parseTime(text, NOW)).toThrow('has no time zone');
});

test.each([
  '',
  'yesterday',
  '03/04/2026 09:30 UTC',
  '2026-02-30 09:30Z',
  '2026-03-14 25:00Z',
  '2026-03-14 09:30 CST',
  '2026-03-14 09:30 +25:00',
  '20260314',
  '2M ago',
  '2 months ago',
  '99999999999999999 days ago',
])('"%s" is refused', (text) => {
  expect(() => parseTime(text, NOW)).toThrow('read in only one way');
});
