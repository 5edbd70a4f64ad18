import { fromIni } from '@aws-sdk/credential-provider-ini';
import { NodeHttpHandler } from '@smithy/node-http-handler';
import { FatalError, messageOf } from '../../src/index.js';
import type { AwsOptions } from './options.js';

const CONNECT_TIMEOUT_MS = 10_000;
/** As in Debezium: the Java SDK's timeout, and the pause between attempts. */
const REQUEST_TIMEOUT_MS = 30_000;
const ATTEMPT_MS = REQUEST_TIMEOUT_MS + 1000;

const DENIED = /AccessDenied|AuthorizationError/;
const BAD_CREDENTIALS =
  /Credentials|UnrecognizedClient|InvalidClientTokenId|Signature|ExpiredToken|InvalidSecurity/;

export function clientConfig({ region, endpoint, profile, concurrency }: AwsOptions) {
  // It is about later releases of the SDK, and would be the one line of the log that is not ours.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';
  const agent = { keepAlive: true, maxSockets: concurrency };
  return {
    region,
    endpoint,
    // The default chain would go on to the machine's role if the profile were misspelt.
    credentials: profile === undefined ? undefined : fromIni({ profile }),
    // Retries are the engine's.
    maxAttempts: 1,
    // Kinesis's own handler opens an HTTP/2 connection for each request.
    requestHandler: new NodeHttpHandler({
      connectionTimeout: CONNECT_TIMEOUT_MS,
      requestTimeout: REQUEST_TIMEOUT_MS,
      throwOnRequestTimeout: true,
      httpAgent: agent,
      httpsAgent: agent,
    }),
  };
}

export function deliveryTimeoutOf({ retries }: AwsOptions): number {
  return Math.max(retries, 1) * ATTEMPT_MS;
}

export function codeOf(error: unknown): string {
  return error instanceof Error ? error.name : '';
}

/** The caller is known, and may not do this. */
export function isDenial(code: string): boolean {
  return DENIED.test(code);
}

export function denied(action: string, resource: string, code: string): FatalError {
  return new FatalError(
    `AWS does not allow ${action} on ${resource} (${code}).`,
    'Grant it, along with kms:GenerateDataKey and kms:Decrypt if a key of yours encrypts the data.',
  );
}

/** Runs a read that proves the credentials. A denial proves them too: a writer need not read. */
export async function proveCredentials(read: Promise<unknown>): Promise<void> {
  try {
    await read;
  } catch (error) {
    const code = codeOf(error);
    if (isDenial(code)) return;
    if (!BAD_CREDENTIALS.test(code)) throw error;
    // The lines that follow hold the signed request, with its session token.
    const [problem] = messageOf(error).split('\n');
    throw new FatalError(
      `The AWS credentials are missing or were refused (${code}: ${problem}).`,
      "Check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, the sink's credentials.profile, or the role of this workload.",
    );
  }
}

/** To retry with. A service's own text may quote the request, so only its code is kept. */
export function passingFault(error: unknown): unknown {
  const status = (error as { $metadata?: { httpStatusCode?: number } }).$metadata?.httpStatusCode;
  return status ? new Error(`the service answered ${status} ${codeOf(error)}`) : error;
}
