// What must hold for every kind of copy.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { until } from '../../tools/support/until.js';
import { Audited, DIFFERS, EQUAL, ITEMS, keepWriting } from './harness.js';

const EVERY_TYPE = `CREATE TABLE every (id BIGINT PRIMARY KEY, price DECIMAL(65,30), f FLOAT, d DOUBLE,
    note TEXT, raw VARBINARY(9), bits BIT(64), flag BIT(1), day DATE, span TIME(6), at DATETIME(6),
    stamp TIMESTAMP(3) NULL, doc JSON, place POINT, size ENUM('s', 'm'), y YEAR, \`odd "name".x\` INT);`;
const everyValue = (id) => `INSERT INTO every VALUES
  (${id}1, -12345678901234567890123456789012345.000000000000000000000000000001, 19.99, 0.1,
    'it''s "é" 🐟\\\\ ', x'00FF', x'8000000000000001', 1, '0001-01-01', '-838:59:58.000001',
    '9999-12-31 23:59:59.999999', '2038-01-19 03:14:07.125',
    '{"zz":[1,2.50,1e30,18446744073709551615],  "a":"\\\\u00e9"}', ST_GeomFromText('POINT(1 2)', 3857), 'm', 2024, 1),
  (${id}2, 100, 16777216, 1e300, '', '', 0, 0, '2024-02-29', '00:00:00', '2020-01-10 00:00:00',
    '2020-01-10 10:00:10.500', 'null', NULL, 's', 0, 0),
  (${id}3, 0, 1.2345678e-20, -0e0, 'null', NULL, NULL, NULL, NULL, '01:02:00.10', NULL, NULL, '1.0', NULL, NULL, NULL, NULL);`;

const EVERY_KEY = `CREATE TABLE keyed (n BIGINT, price DECIMAL(9,2), word VARCHAR(9), raw VARBINARY(9),
    day DATE, at DATETIME(6), soon DATETIME, stamp TIMESTAMP(3), span TIME(6), bits BIT(9), note TEXT NOT NULL,
    PRIMARY KEY (n, price, word, raw, day, at, soon, stamp, span, bits));
  INSERT INTO keyed SELECT n, -1.50, 'é''"', x'00FF', '1969-12-31', '1969-12-31 23:59:59.000010', '2020-01-10',
    '2020-01-10 10:00:10.500', '-01:00:00.5', 257, 'x' FROM (SELECT 9007199254740993 n UNION SELECT 9007199254740992) ns;`;

/** Changes that no gateway hears of, which leave its copy wrong. */
export const unlogged = (sql) => `SET sql_log_bin = 0; ${sql}; SET sql_log_bin = 1`;

/** `target.damage(prefix)` removes the row 3 of `items`, changes the row 5 and adds a row 900. */
export function scenarios(mysql, target) {
  async function deployed(sql, properties = {}) {
    await mysql.shop(sql);
    const deployment = new Audited(mysql, { ...target.properties(), ...properties });
    const gateway = await deployment.stream();
    return { deployment, gateway };
  }

  test('missing, stale and surplus rows are named by key, and repaired under live writes', async () => {
    const { deployment, gateway } = await deployed(ITEMS);
    await mysql.shop(
      `UPDATE items SET id = 21 WHERE id = 20; DELETE FROM items WHERE id = 19; UPDATE items SET note = 'new' WHERE id = 18`,
    );
    expect(await deployment.verify()).toMatchObject({
      code: EQUAL,
      text: expect.stringMatching(/^equal shop.items in .*: 19 rows/),
    });

    await target.damage(deployment.prefix);
    await keepWriting(mysql, (n) => `UPDATE items SET note = 'hot ${n}' WHERE id = 1`);
    const repaired = await deployment.verify(['--repair']);
    const [found, again] = repaired.text.split('Comparing again');
    expect(found).toContain('19 rows, 1 missing, 1 stale, 1 surplus');
    expect(found).toContain('missing {"id":3}\nstale {"id":5}\nsurplus {"id":900}');
    expect(found).toContain('The gateway has sent 2 rows, 1 delete.');
    expect(again).toMatch(/equal shop.items in .*: 19 rows/);
    expect(repaired.text).not.toMatch(/private|tampered/);
    expect(repaired.code).toBe(EQUAL);
    expect(gateway.running).toBe(true);
  });

  test('a row that never stands still is no alarm, unless its changes are being lost', async () => {
    const { deployment, gateway } = await deployed(ITEMS);
    const statements = [
      (n) => `UPDATE items SET note = '${n}' WHERE id = 1`,
      (n) => `UPDATE items SET note = '${(n >> 2) % 2}' WHERE id = 2`,
      () => "INSERT INTO items VALUES (50, 'brief')",
      () => 'DELETE FROM items WHERE id = 50',
    ];
    await keepWriting(mysql, (n) => statements[n % 4](n));
    expect(await deployment.verify()).toMatchObject({
      code: EQUAL,
      text: expect.stringContaining('3 in flight and right'),
    });

    await gateway.kill();
    await deployment.stream(
      deployment.transform('return plainKey(record).id === 1 ? null : record'),
    );
    expect(await deployment.verify()).toMatchObject({
      code: DIFFERS,
      text: expect.stringContaining('1 stale, 2 in flight and right\nstale {"id":1}\n'),
    });
  });

  test('every type is equal from snapshot and stream, and a last digit is not', async () => {
    const { deployment } = await deployed(EVERY_TYPE + everyValue(900719925474099));
    await mysql.shop(everyValue(1));
    expect(await deployment.verify()).toMatchObject({
      code: EQUAL,
      text: expect.stringContaining(': 6 rows'),
    });
    await mysql.shop(
      unlogged(`UPDATE every SET price = price - 0.000000000000000000000000000001 WHERE id = 11;
        UPDATE every SET f = 16777218 WHERE id = 12; UPDATE every SET note = NULL WHERE id = 13;
        UPDATE every SET doc = REPLACE(doc, '51615', '51614') WHERE id = 9007199254740991;
        UPDATE every SET at = at + INTERVAL 1 MICROSECOND WHERE id = 9007199254740992;
        UPDATE every SET span = '01:02:00.01' WHERE id = 9007199254740993`),
    );
    const { code, text } = await deployment.verify();
    expect(text).toContain('6 rows, 6 stale');
    expect(text).toContain('stale {"id":9007199254740993}');
    expect(code).toBe(DIFFERS);
  });

  test('a key of every type is deleted and sent again', async () => {
    const { deployment } = await deployed(EVERY_KEY);
    await mysql.shop(unlogged('UPDATE keyed SET n = 7 WHERE n = 9007199254740993'));
    expect(await deployment.verify(['--repair'])).toMatchObject({
      code: EQUAL,
      text: expect.stringContaining('The gateway has sent 1 row, 1 delete.'),
    });
  });

  test('a repair does not delete a row that has come back', async () => {
    const { deployment } = await deployed(ITEMS);
    await target.damage(deployment.prefix);
    // The command stops just as it makes its delete, having found the row surplus.
    const gate = path.join(deployment.dir, 'gate');
    const repairing = deployment.verify(
      ['--repair'],
      deployment.transform(`
        if (record.kind === 'delete' && plainKey(record).id === 900) {
          fs.writeFileSync(${JSON.stringify(gate)}, '');
          while (fs.existsSync(${JSON.stringify(gate)})) await new Promise((go) => setTimeout(go, 10));
        }
        return record;`),
    );
    await until('the verdict', () => fs.existsSync(gate));
    await mysql.shop("INSERT INTO items VALUES (900, 'back')");
    expect((await deployment.verify()).text).toContain('21 rows, 1 missing, 1 stale\n');
    fs.rmSync(gate);
    expect(await repairing).toMatchObject({
      code: EQUAL,
      text: expect.stringMatching(/1 surplus.*has sent 2 rows, 0 deletes.*: 21 rows/s),
    });
  });

  test('a dropped column or an empty new one is no difference, but a new value is', async () => {
    const { deployment } = await deployed(ITEMS);
    await mysql.shop('ALTER TABLE items DROP note, ADD empty_one INT FIRST');
    expect(await deployment.verify()).toMatchObject({ code: EQUAL });
    await mysql.shop('ALTER TABLE items ADD stock INT NOT NULL DEFAULT 4');
    expect(await deployment.verify(['--repair', '--keys', '2'])).toMatchObject({
      code: EQUAL,
      text: expect.stringContaining('20 stale\nstale {"id":1}\nstale {"id":2}\nstale and 18 more'),
    });
  });
}
