import { isIPv4 } from 'node:net';
import { boolean, integer, matching } from '../../config/option-types.js';
import { defineOptions } from '../../config/option.js';
import type { Settings } from '../../config/settings.js';

const listenerOptions = defineOptions({
  title: 'HTTP listener',
  prefix: 'quarkus.http.',
  options: {
    host: {
      key: 'host',
      type: matching(/^(?:[\w.-]+|\[?[\da-f]*:[\da-f]*:[\da-f:.]*\]?)$/i, 'an address, no port'),
      default: '127.0.0.1',
      doc: 'Where health, metrics, the status page and the API are served; `0.0.0.0` for every interface.',
    },
    port: {
      key: 'port',
      type: integer(0, 65_535),
      default: '8080',
      doc: 'Their port; 0 picks a free one, which is logged.',
    },
  },
});

const apiOptions = defineOptions({
  title: 'API',
  prefix: 'debezium.api.',
  options: {
    apiEnabled: {
      key: 'enabled',
      type: boolean,
      default: 'false',
      doc: 'Whether the listener takes requests that change state, such as [signals](signals.md).',
    },
  },
});

const tokenOptions = defineOptions({
  title: 'API token',
  prefix: 'tailrace.api.',
  options: {
    token: {
      key: 'token',
      type: matching(/^[!-~]{16,}$/, 'at least 16 ASCII characters, with no spaces'),
      secret: true,
      doc: 'The bearer token of those requests; required unless the listener is on loopback.',
    },
  },
});

export const httpOptionGroups = [listenerOptions, apiOptions, tokenOptions];

export interface HttpOptions {
  readonly host: string;
  readonly port: number;
  readonly apiEnabled: boolean;
  readonly token?: string | undefined;
}

export function readHttpOptions(settings: Settings): HttpOptions {
  const options = {
    ...settings.read(listenerOptions),
    ...settings.read(apiOptions),
    ...settings.read(tokenOptions),
  };
  const { host, apiEnabled, token } = options;
  if (apiEnabled && token === undefined && host && !isLoopback(host)) {
    settings.report(
      `debezium.api.enabled on ${host} would let anyone who reaches the port run SQL conditions ` +
        'and reload tables. Set tailrace.api.token, or quarkus.http.host=127.0.0.1.',
    );
  }
  return options;
}

export function isLoopback(host: string): boolean {
  return /^(?:localhost|::1|\[::1\])$/i.test(host) || (isIPv4(host) && host.startsWith('127.'));
}
