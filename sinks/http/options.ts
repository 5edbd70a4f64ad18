import { defineOptions, type OptionType, types, type ValuesOf } from '../../src/index.js';

export const PREFIX = 'debezium.sink.http.';
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]*$/;

const webAddress: OptionType<string> = {
  expected: 'an http:// or https:// URL',
  parse: (written) => (isWebAddress(written.trim()) ? written.trim() : undefined),
};

function isWebAddress(text: string): boolean {
  return /^https?:\/\//i.test(text) && URL.canParse(text);
}

const webhookSecret: OptionType<string> = {
  expected: 'the base64 of 24 to 64 bytes, with or without whsec_ before it',
  parse(written) {
    const base64 = written.trim().replace(/^whsec_/, '');
    const size = Buffer.byteLength(base64, 'base64');
    return /^[A-Za-z\d+/]+={0,2}$/.test(base64) && size >= 24 && size <= 64 ? base64 : undefined;
  },
};

const options = {
  url: {
    key: 'url',
    type: webAddress,
    secret: true,
    doc: "Where records are posted; Knative's variable `K_SINK` overrides it.",
  },
  timeoutMs: {
    key: 'timeout.ms',
    type: types.integer(1, 2 ** 31 - 1),
    default: '60000',
    doc: 'How long one request may take.',
  },
  retries: {
    key: 'retries',
    type: types.integer(0),
    default: '5',
    doc: 'Capture stops after an outage of this many times `timeout.ms` plus `retry.interval.ms`.',
  },
  retryIntervalMs: {
    key: 'retry.interval.ms',
    type: types.milliseconds,
    default: '1000',
    doc: 'See `retries`; the pauses themselves grow from 50 ms to 2 s.',
  },
  concurrency: {
    key: 'concurrency',
    type: types.integer(1, 1024),
    default: '1',
    doc: "Requests under way at once; above 1, only each key's records stay in order.",
  },
  headerPrefix: {
    key: 'headers.prefix',
    type: types.matching(HEADER_NAME, "the start of an HTTP header's name"),
    default: 'X-DEBEZIUM-',
    keepEmpty: true,
    doc: "Goes before the upper-cased name of each of a record's headers.",
  },
  base64Headers: {
    key: 'headers.encode.base64',
    type: types.boolean,
    default: 'true',
    doc: "Sends the values of a record's headers as base64.",
  },
  batches: {
    key: 'batch.enabled',
    type: types.boolean,
    default: 'false',
    doc: 'Posts JSON arrays of values in place of single values.',
  },
  batchSize: {
    key: 'batch.max-size',
    type: types.integer(1),
    default: '200',
    doc: 'The most values in an array.',
  },
  authentication: {
    key: 'authentication.type',
    type: types.oneOf('bearer', 'oauth2', 'jwt', 'standard-webhooks'),
    doc: 'How requests prove who sent them.',
  },
  bearerToken: {
    key: 'authentication.bearer.token',
    type: types.matching(/^[!-~]+$/, 'ASCII text without spaces'),
    secret: true,
    doc: 'Sent as `Authorization: Bearer <token>`.',
  },
  clientId: {
    key: 'authentication.oauth2.client-id',
    aliases: ['authentication.oauth2.client_id'],
    type: types.text,
    doc: 'The client of the client-credentials grant.',
  },
  clientSecret: {
    key: 'authentication.oauth2.client-secret',
    aliases: ['authentication.oauth2.client_secret'],
    type: types.verbatim,
    secret: true,
    doc: "The client's secret.",
  },
  tokenUrl: {
    key: 'authentication.oauth2.token-url',
    aliases: ['authentication.oauth2.token_url'],
    type: webAddress,
    doc: 'Where tokens are issued.',
  },
  scope: { key: 'authentication.oauth2.scope', type: types.text, doc: 'The scope to ask for.' },
  clientAuthentication: {
    key: 'authentication.oauth2.client-auth-method',
    aliases: ['authentication.oauth2.client_auth_method'],
    type: types.oneOf('client_secret_basic', 'client_secret_post'),
    default: 'client_secret_basic',
    doc: "Whether the client's secret travels in a header or in the form.",
  },
  tokenParameters: {
    key: 'authentication.oauth2.params.<name>',
    type: types.text,
    doc: 'A further field of the token request, such as `audience`.',
  },
  jwtUrl: {
    key: 'authentication.jwt.url',
    type: webAddress,
    doc: 'What goes before `auth/authenticate` and `auth/refreshToken`, with its last slash.',
  },
  jwtUser: { key: 'authentication.jwt.username', type: types.text, doc: 'Who logs in.' },
  jwtPassword: {
    key: 'authentication.jwt.password',
    type: types.verbatim,
    secret: true,
    doc: 'Their password.',
  },
  jwtMinutes: {
    key: 'authentication.jwt.token_expiration',
    type: types.integer(1),
    default: '60',
    doc: 'The lifetime to ask for, in minutes.',
  },
  jwtRefreshMinutes: {
    key: 'authentication.jwt.refresh_token_expiration',
    type: types.integer(1),
    default: '1440',
    doc: 'The same for the refresh token.',
  },
  webhookSecret: {
    key: 'authentication.webhook.secret',
    type: webhookSecret,
    secret: true,
    doc: 'Signs each request as Standard Webhooks specifies.',
  },
} as const;

const NEEDED = {
  bearer: ['bearerToken'],
  oauth2: ['clientId', 'clientSecret', 'tokenUrl'],
  jwt: ['jwtUrl', 'jwtUser', 'jwtPassword'],
  'standard-webhooks': ['webhookSecret'],
} as const;

export function endpointOf({ url }: { url: string | undefined }): string | undefined {
  return process.env.K_SINK || url;
}

export const httpOptions = defineOptions({
  title: 'Sink `http`',
  prefix: PREFIX,
  options,
  check(values) {
    const { authentication } = values;
    const missing = authentication ? NEEDED[authentication].filter((name) => !values[name]) : [];
    const problems = missing.map(
      (name) =>
        `${PREFIX}authentication.type=${authentication} needs ${PREFIX}${options[name].key}.`,
    );
    const endpoint = endpointOf(values);
    if (endpoint === undefined) problems.push(`${PREFIX}url is required.`);
    else if (!isWebAddress(endpoint)) problems.push(`K_SINK must be ${webAddress.expected}.`);
    return problems;
  },
});

export type HttpOptions = ValuesOf<typeof httpOptions>;
