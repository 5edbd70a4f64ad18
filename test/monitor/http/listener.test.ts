import { once } from 'node:events';
import fs from 'node:fs';
import { request } from 'node:http';
import net from 'node:net';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { identityOf, reachGateway } from '../../../src/cli/running-gateway.js';
import { networkGuard } from '../../../src/monitor/http/access.js';
import { startListener } from '../../../src/monitor/http/listener.js';
import { findSockets, newSocketPath } from '../../../src/monitor/http/local-socket.js';
import { jsonReply } from '../../../src/monitor/route.js';
import { captureProperties, startGateway } from '../../../tools/gateway.js';
import { run } from '../../../tools/support/child.js';
import { tempDir } from '../../../tools/support/cleanup.js';
import { freePort } from '../../../tools/support/ports.js';

const TOKEN = 'sixteen-characters';
const API = { apiEnabled: true };
let temp, pipeline, log;

beforeEach(() => {
  vi.stubEnv('TMPDIR', (temp = tempDir('sock')));
  pipeline = { pipeline: 't', store: { location: temp } };
  log = { info: vi.fn<() => void>(), warn: vi.fn<() => void>(), error: vi.fn<() => void>() };
});
afterEach(() => vi.unstubAllEnvs());

async function listen(options = {}, { name = 'one', isLeader = true } = {}) {
  const routes = [
    { method: 'GET', path: '/name', answer: () => jsonReply(200, name) },
    { method: 'GET', path: '/broken', answer: () => Promise.reject(new Error('a detail')) },
    { method: 'POST', path: '/echo', answer: (body) => jsonReply(200, body) },
  ];
  const listener = await startListener(
    { host: '127.0.0.1', port: 0, apiEnabled: false, ...options },
    identityOf(pipeline),
    { routes, isLeader: () => isLeader, log },
  );
  onTestFinished(() => listener.close());
  return async (line, headers = {}, body = '') => {
    const [method, target] = line.split(' ');
    const sent = request(listener.url + target, { method, headers }).end(body);
    const [response] = await once(sent, 'response');
    return { status: response.statusCode, headers: response.headers, body: await text(response) };
  };
}

test('routes are found by method and path, and every answer has the security headers', async () => {
  const ask = await listen();
  expect(await ask('GET /name/?a=1')).toMatchObject({ status: 200, body: '"one"' });
  expect(await ask('HEAD /name')).toMatchObject({ status: 200, body: '' });
  expect(await ask('GET /echo')).toMatchObject({ status: 405, headers: { allow: 'POST' } });
  expect(await ask('GET /role')).toMatchObject({
    status: 404,
    headers: {
      'x-content-type-options': 'nosniff',
      'content-security-policy': expect.stringContaining("default-src 'self'"),
    },
  });
  const failed = await ask('GET /broken');
  expect([failed.status, failed.body.includes('a detail')]).toEqual([500, false]);
  expect(log.error).toHaveBeenCalledWith(expect.stringContaining('a detail'));
});

test.each([
  ['the API off', {}, {}, 503],
  ['no token on loopback', API, {}, 200],
  ['its own origin', API, { host: 'localhost:1', origin: 'http://localhost:1' }, 200],
  ['another origin', API, { origin: 'http://localhost:1' }, 403],
  ['a hidden origin', API, { origin: 'null' }, 403],
  ['another host name', API, { host: '127.0.0.1.example.com' }, 403],
  ['the token missing', { ...API, token: TOKEN }, {}, 401],
  ['a wrong token', { ...API, token: TOKEN }, { authorization: `Bearer ${TOKEN}x` }, 401],
  ['the token', { ...API, token: TOKEN }, { authorization: `bearer ${TOKEN}` }, 200],
])('a POST with %s', async (_, options, headers, status) => {
  const ask = await listen(options);
  expect((await ask('POST /echo', headers, 'é')).status).toBe(status);
});

test('on loopback, pages are not served under another name either', async () => {
  const ask = await listen({ host: 'localhost' });
  expect((await ask('GET /name', { host: 'example.com' })).status).toBe(403);
  expect((await ask('GET /name', { host: '[::1]:9' })).status).toBe(200);
});

test('off loopback any name is served, and only the token admits a POST', () => {
  const status = (token, method, more = {}) =>
    networkGuard({ ...API, host: '0.0.0.0', token })({
      method,
      headers: { host: 'tailrace-0:8080', ...more },
    })?.status;
  expect(status(TOKEN, 'GET')).toBeUndefined();
  expect(status(TOKEN, 'POST', { authorization: `Bearer ${TOKEN}` })).toBeUndefined();
  expect(status(TOKEN, 'POST', { host: 'localhost' })).toBe(401);
  expect(status(undefined, 'POST', { authorization: 'Bearer undefined' })).toBe(401);
});

test('a body is read up to the limit', async () => {
  const ask = await listen(API);
  const largest = 'é'.repeat(1 << 19);
  expect((await ask('POST /echo', {}, largest)).body === `"${largest}"`).toBe(true);
  expect((await ask('POST /echo', {}, `${largest}a`)).status).toBe(413);
});

test('a request is refused as soon as it is known to be too large', async () => {
  const ask = await listen(API);
  const chunked = { 'transfer-encoding': 'chunked' };
  expect((await ask('POST /echo', chunked, 'short')).body).toBe('"short"');
  expect((await ask('POST /echo', chunked, 'a'.repeat((1 << 20) + 1))).status).toBe(413);
  expect((await ask('GET /name', { cookie: 'a'.repeat(16 << 10) })).status).toBe(431);
  // The body never comes.
  expect((await ask('POST /echo', { 'content-length': 2 ** 40 })).status).toBe(413);
});

test('commands reach the leader with the API off, and a standby only if it is alone', async () => {
  await expect(reachGateway(pipeline)).rejects.toThrow(/No gateway is running here for t,/);
  await listen({}, { name: 'standby', isLeader: false });
  const standby = await reachGateway(pipeline);
  expect(await standby.get('/name')).toBe('standby');
  await expect(standby.post('/echo', 1)).rejects.toThrow(/is a standby/);
  await listen({}, { name: 'leader' });
  const leader = await reachGateway(pipeline);
  expect([await leader.get('/name'), await leader.post('/echo', 1)]).toEqual(['leader', '1']);
  await expect(reachGateway({ ...pipeline, pipeline: 'u' })).rejects.toThrow(/No gateway/);
  await listen();
  await expect(reachGateway(pipeline)).rejects.toThrow(/both run this pipeline/);
});

test('the socket of a killed gateway is passed over, and removed by the next', async () => {
  const dead = await newSocketPath(identityOf(pipeline));
  const script = `net.createServer().listen(process.argv[1], () => process.kill(process.pid, 9))`;
  await expect(run([process.execPath, '-e', script, dead])).rejects.toThrow(/code null/);
  fs.utimesSync(dead, 0, 0);
  await expect(reachGateway(pipeline)).rejects.toThrow(/No gateway/);
  await listen();
  expect(fs.existsSync(dead)).toBe(false);
});

test.each([
  [
    'is open to others',
    () => {
      const directory = path.join(temp, `tailrace-${process.getuid()}`);
      fs.mkdirSync(directory);
      fs.chmodSync(directory, 0o755);
    },
  ],
  ['has too long a path', () => vi.stubEnv('TMPDIR', path.join(temp, 'x'.repeat(100)))],
  ['cannot be written', () => vi.stubEnv('TMPDIR', path.join(import.meta.filename, 'x'))],
])('a temporary directory that %s gives way to another', async (_, spoil) => {
  spoil();
  await listen();
  const [socket] = await findSockets(identityOf(pipeline));
  expect(socket.startsWith(temp)).toBe(false);
  expect(fs.statSync(path.dirname(socket)).mode & 0o777).toBe(0o700);
  expect(await (await reachGateway(pipeline)).get('/name')).toBe('one');
});

test('the command refuses a port in use, and an open API off loopback', async () => {
  const taken = net.createServer().listen(0, '127.0.0.1');
  onTestFinished(() => void taken.close());
  await once(taken, 'listening');
  const base = captureProperties({ port: await freePort() });
  const [inUse, open] = [
    startGateway({ properties: { ...base, 'quarkus.http.port': taken.address().port } }),
    startGateway({
      properties: { ...base, 'quarkus.http.host': '0.0.0.0', 'debezium.api.enabled': true },
    }),
  ];
  expect([await inUse.exited, await open.exited]).toEqual([1, 1]);
  expect(inUse.stderr).toMatch(/Port \d+ on 127.0.0.1 is in use.*Set quarkus.http.port/);
  expect(open.stderr).toContain('Set tailrace.api.token');
});
