// Logins by OAUTHBEARER. Each connection takes a fresh token, and is replaced before that expires.
import { readFile } from 'node:fs/promises';
import { FatalError, messageOf } from '../../../src/index.js';
import { PRODUCER } from '../protocol/error-codes.js';
import type { SaslLogin } from '../protocol/kafkajs.js';
import type { SecurityOptions } from './options.js';

const EXTENSION = 'extension_';
const MSK_HOST = /\.kafka(?:-serverless)?\.([a-z\d-]+)\.amazonaws\.com(?:\.cn)?$/;

/** RFC 7628's first message. */
export function bearerLogin(token: string, { jaas }: SecurityOptions): SaslLogin {
  const extensions = Object.entries(jaas ?? {})
    .filter(([name]) => name.startsWith(EXTENSION))
    .map(([name, value]) => `${name.slice(EXTENSION.length)}=${value}`);
  const fields = ['n,,', `auth=Bearer ${token}`, ...extensions, '', ''];
  return { mechanism: 'OAUTHBEARER', initialResponse: Buffer.from(fields.join('\x01')) };
}

export async function fetchOauthToken(
  options: SecurityOptions,
  signal: AbortSignal,
): Promise<string> {
  const url = new URL(options.tokenUrl!);
  if (url.protocol === 'file:') return (await readFile(url, 'utf8')).trim();

  const { jaas } = options;
  const credentials = [
    options.oauthClientId ?? jaas!.clientId!,
    options.oauthClientSecret ?? jaas!.clientSecret!,
  ].map((part) => (options.oauthEncodesHeader ? encodeURIComponent(part) : part));
  const scope = options.oauthScope ?? jaas?.scope;
  const endpoint = `The token endpoint at ${url.host}`;
  const response = await fetch(url, {
    method: 'POST',
    headers: {
      accept: 'application/json',
      authorization: `Basic ${Buffer.from(credentials.join(':')).toString('base64')}`,
    },
    body: new URLSearchParams({ grant_type: 'client_credentials', ...(scope && { scope }) }),
    signal,
  }).catch((error: Error) => {
    throw new Error(`${endpoint} did not answer: ${messageOf(error.cause ?? error)}.`);
  });
  const reply = (await response.json().catch(() => null)) as { access_token?: unknown } | null;
  if (response.ok && typeof reply?.access_token === 'string') return reply.access_token;

  const problem = `${endpoint} gave no token: HTTP ${response.status}.`;
  if (![400, 401, 403, 404].includes(response.status)) throw new Error(problem);
  throw new FatalError(
    problem,
    `Check ${PRODUCER}sasl.oauthbearer.token.endpoint.url, and the client id, secret and scope.`,
  );
}

/** MSK takes IAM logins by OAUTHBEARER on the same listener as by its own mechanism. */
export async function signMskToken({ jaas }: SecurityOptions, host: string): Promise<string> {
  const { AWS_REGION, AWS_DEFAULT_REGION } = process.env;
  const region = MSK_HOST.exec(host)?.[1] ?? (AWS_REGION || AWS_DEFAULT_REGION);
  if (!region) throw new FatalError(`The host name ${host} shows no region.`, 'Set AWS_REGION.');
  const signer = await import('aws-msk-iam-sasl-signer-js');
  const { awsRoleArn, awsRoleSessionName, awsProfileName } = { ...jaas };
  const signing = awsRoleArn
    ? signer.generateAuthTokenFromRole({ region, awsRoleArn, awsRoleSessionName })
    : awsProfileName
      ? signer.generateAuthTokenFromProfile({ region, awsProfileName })
      : signer.generateAuthToken({ region });
  const { token } = await signing.catch((error: unknown) => {
    throw new Error(`Cannot get AWS credentials for MSK: ${messageOf(error)}.`);
  });
  return token;
}
