import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseGtidSet } from '../../../../src/source/mysql/binlog/gtid-set.js';

const A = 'aaaaaaaa-0000-0000-0000-000000000001';
const B = 'bbbbbbbb-0000-0000-0000-000000000002';

describe('MySQL', () => {
  const set = (text) => parseGtidSet('mysql', text);

  test.each([
    ['', ''],
    [`${A.toUpperCase()}:1-5,\n${B}:7`, `${A}:1-5,${B}:7`],
    [`${A}:9:1-3:4-5,${A}:7-8`, `${A}:1-5:7-9`],
    [`${A}:1-2:job:4:6:_x1:1`, `${A}:1-2,${A}:job:4:6,${A}:_x1:1`],
    [`${A}:9007199254740993-9223372036854775806`, `${A}:9007199254740993-9223372036854775806`],
  ])('reads %j', (text, printed) => {
    expect(set(text).toString()).toBe(printed);
  });

  test('a tag is an origin of its own', () => {
    expect(set(`${A}:1-3:job:1-3`).minus(set(`${A}:1-9:job:2`))).toBe(`${A}:job:1:3`);
  });

  test('adds and subtracts as a plain set does', () => {
    const origins = [A, `${A}:job`, B];
    const gtids = fc.array(fc.tuple(fc.constantFrom(...origins), fc.bigInt(1n, 12n)), {
      maxLength: 40,
      size: 'max',
    });
    const build = (list) => {
      const built = set('');
      for (const [origin, sequence] of list) built.add({ origin, sequence, text: '' });
      return built;
    };
    const sorted = (text) => text.split(',').sort();
    const subtracts = fc.property(gtids, gtids, (ours, theirs) => {
      const rest = ours.filter((gtid) => !theirs.some((other) => other.join() === gtid.join()));
      const expected = set(rest.map((gtid) => gtid.join(':')).join()).toString();
      expect(sorted(build(ours).minus(build(theirs)))).toEqual(sorted(expected));
    });
    fc.assert(subtracts, { seed: 1, numRuns: 300 });
  });
});

describe('MariaDB', () => {
  const set = (text) => parseGtidSet('mariadb', text);

  test('keeps the last transaction of each domain, whoever wrote it', () => {
    const position = set('0-1-5, 7-1-18446744073709551615');
    position.add({ origin: '0-2', sequence: 6n, text: '0-2-6' });
    expect(position.toString()).toBe('0-2-6,7-1-18446744073709551615');
  });

  test('is ahead in the domains where its number is higher, or that the other lacks', () => {
    expect(set('0-1-10,1-1-9,2-1-1').minus(set('0-2-9,1-2-10'))).toBe('0-1-10,2-1-1');
  });
});
