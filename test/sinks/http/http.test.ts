import { createHmac, randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { required } from '../../../src/index.js';
import { loopbackCertificates } from '../../../tools/servers/certificates.js';
import { freePort, LOOPBACK } from '../../../tools/support/ports.js';
import { change, jsonConverter, rowOf, rows, TOMBSTONE } from '../../engine/harness.js';
import { startDelivering } from '../conformance/in-process.js';
import { startReceiver } from './receiver.js';

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

async function serve(answer, tls) {
  const receiver = await startReceiver(answer ?? (() => 204), tls);
  onTestFinished(receiver.stop);
  return receiver;
}

/** Keys are under `debezium.sink.http.`, but for those that start with `tailrace.`. */
function start(url, properties = {}, options = {}) {
  const entries = Object.entries({ url, ...properties }).map(([key, value]) => [
    key.startsWith('tailrace.') ? key : `debezium.sink.http.${key}`,
    value,
  ]);
  return startDelivering({ 'debezium.sink.type': 'http', ...Object.fromEntries(entries) }, options);
}

async function post(url, properties, records = [change({ id: 1, n: 1 })], options = {}) {
  const run = await start(url, properties, options);
  run.feed(records);
  return run.finish();
}

const withHeader = (n, name, value) =>
  change({ id: n, n, headers: [{ name, schema: required('string'), value }] });
const numbersIn = ({ body }) => [JSON.parse(body)].flat().map(({ after }) => after.n);
const rawText = {
  format: { content: 'text', mediaType: 'text/plain' },
  encoderFor: () => (_value, out) => (out.text('hi'), true),
};

describe('requests', () => {
  test.each([
    [false, 'null'],
    [true, '[null]'],
  ])('carry the key of a delete that has no value (batches: %s)', async (batches, body) => {
    const { url, accepted } = await serve();
    const emptied = { ...TOMBSTONE, kind: 'delete' };
    const records = [{}, emptied, TOMBSTONE, {}].map((rest, n) => change({ id: n, n, ...rest }));
    expect(await post(url, { 'batch.enabled': batches }, records)).toBeUndefined();
    const marks = accepted.map(({ headers }) => headers['x-tailrace-tombstone']);
    expect(marks).toEqual([undefined, btoa('{"id":1}'), undefined]);
    expect(String(accepted[1].body)).toBe(body);
  });

  test('are one a record, in commit order, by default', async () => {
    const { url, accepted } = await serve();
    await post(`${url}/in?a=b`, {}, rows(0, 30).map(change));
    expect(accepted.flatMap(numbersIn)).toEqual(rows(0, 30).map(({ n }) => n));
    expect(accepted[0]).toMatchObject({
      url: '/in?a=b',
      headers: { 'content-type': 'application/json' },
    });
  });

  test("carry the format's media type", async () => {
    const { url, accepted } = await serve();
    const mediaType = 'application/cloudevents+json';
    const events = { ...jsonConverter(), format: { content: 'json', mediaType } };
    await post(url, {}, undefined, { valueConverter: rawText });
    await post(url, {}, undefined, { valueConverter: events });
    await post(url, { 'batch.enabled': true }, undefined, { valueConverter: events });
    expect(accepted.map(({ headers }) => headers['content-type'])).toEqual([
      'text/plain',
      mediaType,
      'application/cloudevents-batch+json',
    ]);
  });

  test('carry headers of any name, as they are if so asked', async () => {
    const { url, accepted } = await serve();
    const properties = { 'headers.prefix': 'Db-', 'headers.encode.base64': false };
    await post(url, properties, [withHeader(1, 'né: x', 'é\r\nInjected: 1')]);
    const text = Buffer.from(accepted[0].headers['db-n%c3%89%3a%20x'], 'latin1').toString();
    expect(JSON.parse(text)).toBe('é\r\nInjected: 1');
    expect(accepted[0].headers.injected).toBeUndefined();
  });

  test("in batches are counted, and never give one record another's headers", async () => {
    const { url, accepted } = await serve();
    const records = ['c', 'c', 'c', 'u', 'c'].map((op, n) => withHeader(n, 'op', op));
    await post(url, { 'batch.enabled': true, 'batch.max-size': 4 }, records);
    expect(
      accepted.map((r) => [
        numbersIn(r),
        r.headers['x-tailrace-count'],
        atob(r.headers['x-debezium-op']),
      ]),
    ).toEqual([
      [[0, 1, 2], '3', '"c"'],
      [[3], '1', '"u"'],
      [[4], '1', '"c"'],
    ]);
  });

  test('go to K_SINK if it is set, but dead letters do not', async () => {
    const { url, accepted } = await serve((r) =>
      r.url === '/k' && numbersIn(r)[0] === 1 ? 400 : 204,
    );
    vi.stubEnv('K_SINK', `${url}/k`);
    const letters = {
      'tailrace.dead.letter.type': 'http',
      'tailrace.dead.letter.http.url': `${url}/dead`,
    };
    expect(await post(`${url}/unused`, letters, rows(0, 2).map(change))).toBeUndefined();
    expect(accepted.map((request) => request.url)).toEqual(['/k', '/dead']);
    expect(rowOf(JSON.parse(JSON.parse(accepted[1].body).record)).n).toBe(1);
  });
});

describe('replies', () => {
  test.each([404, 408, 429, 500, 503])('%i is tried again', async (status) => {
    let count = 0;
    const { url, accepted } = await serve(() => (count++ ? 200 : status));
    expect(await post(url)).toBeUndefined();
    expect([count, accepted.length]).toEqual([2, 1]);
  });

  test('no answer in time is tried again', async () => {
    let count = 0;
    const { url, accepted } = await serve(() => (count++ ? 200 : new Promise(() => {})));
    expect(await post(url, { 'timeout.ms': 2000 })).toBeUndefined();
    expect(accepted).not.toEqual([]);
  });

  test('Retry-After holds the next request back', async () => {
    let count = 0;
    const { url } = await serve(() => (count++, { status: 429, headers: { 'retry-after': '50' } }));
    const run = await start(url);
    run.feed([change({ id: 1, n: 1 })]);
    await expect.poll(() => run.attempts(), { timeout: 30_000 }).toBe(2);
    await run.stop();
    expect(count).toBe(1);
  });

  test('a redirect stops capture, showing neither the path nor the reply', async () => {
    const reply = { status: 301, headers: { location: '/new' }, json: 'row-data' };
    const { url } = await serve(() => reply);
    const { message } = await post(`${url}/path-secret`);
    expect(message).toMatch(/no redirect.*301/);
    expect(message).not.toMatch(/path-secret|row-data/);
  });

  test('a rejected batch is narrowed to its bad record, and nothing passes that', async () => {
    const { url, accepted } = await serve((request) =>
      numbersIn(request).includes(5) ? 422 : 204,
    );
    const error = await post(url, { 'batch.enabled': true }, rows(0, 9).map(change));
    expect(error.message).toMatch(/key \{"id":5\}.*answered 422/);
    expect(accepted.flatMap(numbersIn)).toEqual([0, 1, 2, 3, 4]);
  });
});

describe('authentication', () => {
  test('Standard Webhooks signatures verify, with an id that a replay repeats', async () => {
    const secret = randomBytes(32);
    const { url, accepted } = await serve();
    const properties = {
      'authentication.type': 'standard-webhooks',
      'authentication.webhook.secret': `whsec_${secret.toString('base64')}`,
    };
    await post(url, properties, rows(0, 2).map(change));
    await post(url, properties, rows(1, 1).map(change));
    for (const { headers, body } of accepted) {
      const signed = `${headers['webhook-id']}.${headers['webhook-timestamp']}.${body}`;
      const mac = createHmac('sha256', secret).update(signed).digest('base64');
      expect(headers['webhook-signature']).toBe(`v1,${mac}`);
      expect(Math.abs(headers['webhook-timestamp'] - Date.now() / 1000)).toBeLessThan(300);
    }
    const [first, second, replayed] = accepted.map(({ headers }) => headers['webhook-id']);
    expect(first).toMatch(/^msg_[\da-f-]{36}$/);
    expect([first === second, replayed]).toEqual([false, second]);
  });

  async function oauth2(properties = {}) {
    const state = { issued: 0, valid: '', logins: [] };
    const receiver = await serve(({ url, headers: { authorization }, body }) => {
      if (url !== '/token') return authorization === `Bearer ${state.valid}` ? 204 : 401;
      const form = Object.fromEntries(new URLSearchParams(String(body)));
      state.logins.push({ ...form, authorization });
      if (authorization !== `Basic ${btoa('me:s3cret')}` && form.client_secret !== 's3cret')
        return 401;
      return { json: { access_token: (state.valid = `t${++state.issued}`), expires_in: 3600 } };
    });
    const run = await start(receiver.url, {
      concurrency: 4,
      'authentication.type': 'oauth2',
      'authentication.oauth2.client-id': 'me',
      'authentication.oauth2.client_secret': 's3cret',
      'authentication.oauth2.token-url': `${receiver.url}/token`,
      ...properties,
    });
    const send = () => (run.feed(rows(0, 12).map(change)), run.delivered());
    return { state, send };
  }

  /** Moves the clock on. */
  function age(ms) {
    const now = performance.now.bind(performance);
    vi.spyOn(performance, 'now').mockImplementation(() => now() + ms);
  }

  test('an OAuth2 token is shared, and replaced once when it is revoked or old', async () => {
    const { state, send } = await oauth2({
      'authentication.oauth2.scope': 'a b',
      'authentication.oauth2.params.audience': 'api',
    });
    await send();
    expect(state.logins).toMatchObject([
      { grant_type: 'client_credentials', scope: 'a b', audience: 'api' },
    ]);
    state.valid = 'revoked';
    await send();
    expect(state.issued).toBe(2);
    age(3_300_000);
    await send();
    expect(state.issued).toBe(3);
  });

  test('an OAuth2 secret may travel in the form, and a wrong one stops start-up', async () => {
    const { state } = await oauth2({
      'authentication.oauth2.client_auth_method': 'client_secret_post',
    });
    expect(state.logins).toMatchObject([{ client_id: 'me', authorization: undefined }]);
    await expect(oauth2({ 'authentication.oauth2.client_secret': 'wrong' })).rejects.toThrow(
      /answered 401 .*authentication\.oauth2/,
    );
  });

  test("Debezium's JWT protocol logs in, then refreshes", async () => {
    const { url, accepted } = await serve((request) => {
      if (!request.url.startsWith('/auth/')) return 204;
      return {
        json: { jwt: `j${accepted.length}`, jwt_refresh_token: 'r', expires_in: 3_600_000 },
      };
    });
    const run = await start(url, {
      'authentication.type': 'jwt',
      'authentication.jwt.url': `${url}/`,
      'authentication.jwt.username': 'me',
      'authentication.jwt.password': 'p"w',
    });
    age(3_300_000);
    run.feed([change({ id: 1, n: 1 })]);
    await run.finish();
    const lifetimes = { token_expiry_in_minutes: 60, refresh_token_expiry_in_minutes: 1440 };
    expect(accepted.slice(0, 2).map((request) => [request.url, JSON.parse(request.body)])).toEqual([
      ['/auth/authenticate', { username: 'me', password: 'p"w', ...lifetimes }],
      ['/auth/refreshToken', { jwt_refresh_token: 'r', ...lifetimes }],
    ]);
    expect(accepted[2].headers.authorization).toBe('Bearer: j1');
  });
});

describe('start-up stops', () => {
  test.each([
    [{ url: undefined }, 'debezium.sink.http.url is required'],
    [{ url: 'example.com/in' }, 'an http:// or https:// URL'],
    [{ 'authentication.type': 'bearer' }, 'needs debezium.sink.http.authentication.bearer.token'],
    [{ 'authentication.webhook.secret': 'c2hvcnQ=' }, '24 to 64 bytes'],
    [{ 'tailrace.dead.letter.type': 'http' }, 'tailrace.dead.letter.http.url is required'],
    [{}, 'Cannot open the http sink: connect ECONNREFUSED'],
  ])('on %j', async (properties, problem) => {
    const nobody = `http://${LOOPBACK}:${await freePort()}`;
    await expect(start(nobody, properties)).rejects.toThrow(problem);
  });

  test('on a certificate that is not trusted', async () => {
    const { keyStore, keyStorePassword } = await loopbackCertificates();
    const { url } = await serve(null, {
      pfx: fs.readFileSync(keyStore),
      passphrase: keyStorePassword,
    });
    await expect(start(url)).rejects.toThrow(/certificate/);
  });
});
