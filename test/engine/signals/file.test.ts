import fs from 'node:fs';
import path from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { SignalRefused } from '../../../src/source/signal.js';
import { run } from '../../../tools/support/child.js';
import { tempDir } from '../../../tools/support/cleanup.js';
import { until } from '../../../tools/support/until.js';
import { message, openSignals } from './harness.js';

let file;
beforeEach(() => void (file = path.join(tempDir('signals'), 'signals.txt')));

const open = () => openSignals({ 'enabled.channels': 'file', file });
const content = () => fs.readFileSync(file, 'utf8').trim();

test('a file as editors save it is obeyed in order, and left blank', async () => {
  const signals = await open();
  const log = '{"id":"l","type":"log","data":{"message":"héllo"}}';
  fs.writeFileSync(file, `\ufeff${message('a')}\r\n\r\n${log}\r\n  ${message('é')}`);
  expect(await signals.obey(2)).toEqual(['a', 'é']);
  await until('a blank file', () => content() === '');
  expect(signals.logged.filter((line) => line === 'héllo')).toHaveLength(1);
});

test('a signal stays in the file until its effect is saved', async () => {
  fs.writeFileSync(file, `${message('a')}\n${message('b')}\n`);
  const first = await open();
  await first.obey();
  await first.close();
  expect(content()).toBe(message('b'));
  expect(await (await open()).obey()).toEqual(['b']);
});

test('a half-written line is awaited', async () => {
  fs.writeFileSync(file, message('a').slice(0, 30));
  const signals = await open();
  await signals.hasLogged('waiting for its end');
  fs.appendFileSync(file, `${message('a').slice(30)}\n`);
  expect(await signals.obey()).toEqual(['a']);
});

test('a file that is written anew while a signal waits keeps its new signal', async () => {
  fs.writeFileSync(file, `${message('a')}\n`);
  const signals = await open();
  await signals.next();
  fs.writeFileSync(file, `${message('b')}\n`);
  expect(await signals.obey(2)).toEqual(['a', 'b']);
});

test('nothing is lost to, or repeated by, a writer that keeps the file open', async () => {
  const ids = Array.from({ length: 150 }, (_, index) => `s${index}`);
  const signals = await open();
  const obeyed = [];
  signals.inbox.onArrival(() => {
    obeyed.push(signals.inbox.next.signal.id);
    signals.inbox.next.settle();
  });
  const script = `const fd = fs.openSync(process.argv[1], 'a');
    const parts = fs.readFileSync(0, 'utf8').match(/[^]{1,50}/g);
    (function write() { if (parts.length) fs.write(fd, parts.shift(), () => setTimeout(write)) })()`;
  await run([process.execPath, '-e', script, file], { input: `${ids.map(message).join('\n')}\n` });
  await until('a blank file', () => content() === '');
  expect(obeyed).toEqual(ids);
});

test('refused lines become comments, and what follows them is obeyed', async () => {
  const latin = Buffer.from(`${message('é')}\n`, 'latin1');
  fs.writeFileSync(file, Buffer.concat([Buffer.from('\ufeff{oops}\n'), latin]));
  fs.appendFileSync(file, `${message('x'.repeat(600_000))}\n${message('a')}\n${message('b')}\n`);
  const signals = await open();
  (await signals.next()).settle(new SignalRefused('No such table.'));
  expect(await signals.obey()).toEqual(['b']);
  await signals.close();
  expect(content()).toMatch(/^#oops}\n#"id".*\n.*\n#"id":"a".*$/);
  expect(signals.logged.join('\n')).toMatch(
    /line 1 .*not valid JSON.*line 2 .*not in UTF-8.*line 3 .*larger than.*No such table/s,
  );
});

test('a line past the limit is kept whole as a comment, and no part of it is obeyed', async () => {
  const long = `{${'é'.repeat(1 << 18)}`.padEnd(1 << 20) + message('tail');
  fs.writeFileSync(file, `${long}\n${message('a')}\n`);
  const signals = await open();
  expect(await signals.obey()).toEqual(['a']);
  await signals.close();
  expect(content() === `#${long.slice(1)}`).toBe(true);
  expect(signals.logged.filter((line) => line.startsWith('Refused'))).toEqual([
    expect.stringMatching(/line 1 .*larger than 256 KiB/),
  ]);
});

test('signals that were blanked do not count towards the size of the next', async () => {
  fs.writeFileSync(file, ' '.repeat(900_000) + message('a'));
  expect(await (await open()).obey()).toEqual(['a']);
});

test('a file that cannot be used is reported, left alone and tried again', async () => {
  const utf16 = Buffer.from(`\ufeff${message('a')}\n`, 'utf16le');
  fs.writeFileSync(file, utf16);
  const signals = await open();
  await signals.hasLogged('save it as UTF-8');
  expect(fs.readFileSync(file)).toEqual(utf16);
  fs.writeFileSync(file, message('a'));
  expect(await signals.obey()).toEqual(['a']);
});
