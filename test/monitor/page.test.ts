// The built page, served by the built gateway, in Chromium.
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { startBrowser } from '../../tools/browser.js';
import { captureProperties, startGateway } from '../../tools/gateway.js';
import { CAPTURE_PASSWORD, startMysql } from '../../tools/servers/mysql.js';
import { startProxy } from '../../tools/servers/proxy.js';
import { until } from '../../tools/support/until.js';

const MARKUP = '<img src=x onerror=alert(1)>';

let mysql, gateway, browser, url, status;

beforeAll(async () => {
  [mysql, browser] = await Promise.all([startMysql(), startBrowser()]);
  await mysql.sql(`CREATE DATABASE shop; CREATE TABLE shop.orders (id INT PRIMARY KEY);
    INSERT INTO shop.orders VALUES (1), (2), (3)`);
  gateway = startGateway({
    properties: { ...captureProperties(mysql), 'debezium.source.table.exclude.list': MARKUP },
  });
  url = await gateway.url();
  await gateway.until('the snapshot', () => gateway.lines.length === 3);
  await mysql.sql(`CREATE TABLE shop.\`${MARKUP}\` (id INT PRIMARY KEY)`);
  status = await gateway.until('some history', async () => {
    const now = await (await fetch(`${url}/q/status`)).json();
    return now.history.minutes.length > 1 && now.ddl.length > 0 && now;
  });
});

afterAll(() => Promise.all([browser?.close(), gateway?.kill('SIGKILL'), mysql?.stop()]));

/** `shown` replaces parts of the gateway's answer. */
async function open({ at = url, shown, ...options } = {}) {
  const page = await browser.newPage(options);
  onTestFinished(() => page.close());
  page.setDefaultTimeout(60_000);
  const [requests, complaints] = [[], []];
  page.on('request', (request) => requests.push(request.url()));
  page.on('console', (message) => complaints.push(message.text()));
  page.on('pageerror', (error) => complaints.push(error.message));
  if (shown)
    await page.route('**/q/status', (route) => route.fulfill({ json: { ...status, ...shown } }));
  const response = await page.goto(at);
  await page.locator('#tables tr').first().waitFor();
  return { page, response, requests, complaints };
}

const names = (page) => page.locator('#tables td:first-child').allTextContents();

test('it shows the gateway at once, keeps names as text, and loads nothing from elsewhere', async () => {
  const { page, response, requests, complaints } = await open();
  expect(await page.title()).toBe('Streaming · t · Tailrace');
  const cells = await page.locator('#tables tr:first-child td').allTextContents();
  expect(cells.slice(0, 8).join(' ')).toBe('shop.orders t.shop.orders 0 0 0 0 3 done');
  expect(await page.locator('#rate-chart .line').getAttribute('d')).toMatch(/^M[\d,]+L\d/);

  expect(await names(page)).toContain(`shop.${MARKUP}`);
  expect(await page.locator('#ddl').textContent()).toContain(`\`${MARKUP}\` (id INT PRIMARY KEY)`);
  expect(await page.locator('#settings').textContent()).toContain(`exclude.list${MARKUP}`);
  expect(await page.locator('main img').count()).toBe(0);
  expect(await page.content()).not.toContain(CAPTURE_PASSWORD);
  expect(response.headers()['content-security-policy']).toMatch(
    /^default-src 'none'; script-src 'self';/,
  );
  expect(requests.filter((request) => !request.startsWith(`${url}/`))).toEqual([]);
  expect(complaints).toEqual([]);
});

test('it follows changes, says so when it loses the gateway, and comes back', async () => {
  const proxy = await startProxy(Number(new URL(url).port));
  onTestFinished(proxy.stop);
  const { page } = await open({ at: `http://127.0.0.1:${proxy.port}` });
  proxy.cut({ refuse: true });
  await page.getByText('No contact').waitFor();
  expect(await page.locator('#detail').textContent()).toMatch(/What is shown is from \d\d:\d\d/);
  await mysql.sql('INSERT INTO shop.orders VALUES (4), (5)');
  proxy.resume();
  await page.getByText('5 delivered').waitFor();
  expect(await page.locator('#state').textContent()).toBe('Streaming');
});

test('5,000 tables are paged, filtered and sorted, with the keyboard alone', async () => {
  const tables = Array.from({ length: 5000 }, (_, n) => ({
    table: `tenant_${n}.orders`,
    topic: `t.tenant_${n}.orders`,
    changes: { create: n, update: 0, delete: 0, truncate: 0, read: 0 },
    lastChangeAt: null,
  }));
  const { page } = await open({ shown: { tables } });
  const { keyboard } = page;
  const tabTo = (target) =>
    until('the focus', async () => {
      await keyboard.press('Tab');
      return target.evaluate((element) => element === document.activeElement);
    });
  expect(await page.locator('#table-range').textContent()).toBe('1–10 of 5,000 tables');
  expect((await names(page))[0]).toBe('tenant_4999.orders');

  await tabTo(page.locator('#rate-chart .canvas'));
  const reading = page.locator('#rate-chart output');
  const newest = await reading.textContent();
  await keyboard.press('ArrowLeft');
  expect(await reading.textContent()).toMatch(/^[\d.]+ at \d\d:\d\d:\d\d$/);
  expect(await reading.textContent()).not.toBe(newest);

  await tabTo(page.getByLabel('Filter tables'));
  await keyboard.type('T_47');
  await tabTo(page.getByRole('button', { name: 'Table', exact: true }));
  await keyboard.press('Enter');
  expect((await names(page)).slice(0, 2)).toEqual(['tenant_47.orders', 'tenant_470.orders']);
  await tabTo(page.locator('#next'));
  await keyboard.press('Enter');
  expect(await page.locator('#table-range').textContent()).toBe(
    '11–20 of 111 tables, filtered from 5,000',
  );

  await tabTo(page.locator('summary'));
  await keyboard.press('Enter');
  await tabTo(page.getByLabel('Show defaults'));
  const aDefault = page.getByText('debezium.source.snapshot.mode', { exact: true });
  expect(await aDefault.count()).toBe(0);
  await keyboard.press('Space');
  expect(await aDefault.isVisible()).toBe(true);
});

test("it takes the system's theme or the chosen one, and fits a phone and a wall", async () => {
  const long = 'x'.repeat(128);
  const tables = [{ ...status.tables[0], table: long, topic: long }];
  const { page } = await open({
    colorScheme: 'dark',
    shown: { tables, pipeline: long, detail: long },
  });
  const red = () =>
    page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)));
  expect(await red()).toBeLessThan(50);
  await page.getByText('Light theme').click();
  await page.reload();
  await page.getByText('Dark theme').waitFor();
  expect(await red()).toBeGreaterThan(200);

  await page.getByText('Streaming').waitFor();
  await page.locator('summary').click();
  for (const width of [390, 900, 1920]) {
    await page.setViewportSize({ width, height: 900 });
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
  }
});
