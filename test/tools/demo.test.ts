import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { Child, run } from '../../tools/support/child.js';
import { projectPath } from '../../tools/support/project.js';
import { until } from '../../tools/support/until.js';

test("the demo shows the shop's changes and the user's own, and cleans up on Ctrl-C", async () => {
  const demo = new Child([process.execPath, projectPath('build/tools/demo/main.js')], {
    env: { FORCE_COLOR: undefined },
  });
  onTestFinished(() => demo.kill());
  const shown = (pattern) =>
    demo.until(String(pattern), () => demo.lines.find((line) => pattern.test(line)));

  await shown(/^snapshot +shop.customers +id=1 +name="Corner Café" +city="Zürich"$/);
  await shown(/^snapshot +shop.products +id=1 +name="Kettle" +price=34.90 +stock=500$/);
  const client = (await shown(/^ +\/.*\/mysql$/)).trim();
  const suggested = (await shown(/^then try: /)).replace('then try: ', '');
  await run([client], {
    input: `${suggested}
      CREATE TABLE mine (id BIGINT PRIMARY KEY, n DECIMAL(5,3), d DATE, t DATETIME(6));
      INSERT INTO mine VALUES (9007199254740993, -0.05, '1969-12-31', '1969-12-31 23:59:59.25');
      DELETE FROM customers WHERE id = 3;`,
  });
  await shown(/^update +shop.customers +id=1 +city: "Zürich" → "Lisbon"$/);
  await shown(/^ddl +CREATE TABLE mine/);
  await shown(/mine +id=9007199254740993 +n=-0.050 +d=1969-12-31 +t=1969-12-31T23:59:59.250000$/);
  await shown(/^delete +shop.customers +id=3 +name="Mill Bakery" +city=NULL$/);
  await shown(/^insert +shop.orders +id=1 .*status="new"/);

  const page = /http:\S+/.exec(await shown(/^The status page is at /))[0];
  expect((await (await fetch(`${page}/q/status`)).json()).pipeline).toBe('demo');

  const port = /port (\d+)/.exec(await shown(/^Any other client/))[1];
  expect(await demo.kill('SIGINT')).toBe(0);
  expect(fs.existsSync(client)).toBe(false);
  await until('the server to end', () => isClosed(Number(port)));
});

function isClosed(port) {
  const socket = net.connect(port, '127.0.0.1');
  return once(socket, 'connect').then(
    () => !socket.destroy(),
    () => true,
  );
}
