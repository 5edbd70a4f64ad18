// Who may ask what of the network listener. The local socket needs none of this.
import { createHash, timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { errorReply, type Reply } from '../route.js';
import { type HttpOptions, isLoopback } from './options.js';

/** Gives the refusal, if there is one. */
export type Guard = (request: IncomingMessage) => Reply | undefined;

export function networkGuard({ host, apiEnabled, token }: HttpOptions): Guard {
  const isPrivate = isLoopback(host);
  return ({ method, headers }) => {
    // A web page can point a name of its own at 127.0.0.1, and then read what it is answered.
    if (isPrivate && headers.host && !isLoopback(headers.host.replace(/:\d*$/, ''))) {
      return errorReply(403, 'This listener is on loopback; call it localhost or 127.0.0.1.');
    }
    if (method !== 'POST') return undefined;
    if (!apiEnabled) return errorReply(503, 'The API is off; set debezium.api.enabled=true.');
    if (isPrivate && headers.origin !== undefined && headers.origin !== `http://${headers.host}`) {
      return errorReply(403, 'Pages of other origins may not use the API.');
    }
    if (token === undefined && isPrivate) return undefined;
    const offered = /^Bearer +(\S+)$/i.exec(headers.authorization ?? '')?.[1];
    if (token && offered && timingSafeEqual(digest(offered), digest(token))) return undefined;
    return {
      ...errorReply(401, 'Send tailrace.api.token in the header "Authorization: Bearer <token>".'),
      headers: { 'WWW-Authenticate': 'Bearer' },
    };
  };
}

/** Of one length, so that the comparison does not show the token's. */
function digest(text: string): Buffer {
  return createHash('sha256').update(text).digest();
}
