import { isDeepStrictEqual } from 'node:util';
import type { ConfirmChannel, Message as Returned } from 'amqplib';
import type { Message } from '../../src/index.js';
import type { Route } from './routing.js';

export type Headers = Record<string, string | Buffer | null>;

export interface Publication {
  readonly message: Message;
  readonly route: Route;
  readonly body: Buffer;
  readonly headers: Headers;
  outcome: 'unconfirmed' | 'stored' | 'unroutable';
}

/** Publishes them all at once, and notes each one's outcome. */
export async function publish(
  channel: ConfirmChannel,
  publications: readonly Publication[],
  deliveryMode: number,
): Promise<void> {
  if (publications.length === 0) return;
  // A return names no delivery tag, but returns keep their order and precede their confirms.
  let searched = 0;
  let isAnyUnmatched = false;
  const noteReturn = (returned: Returned) => {
    while (searched < publications.length) {
      const publication = publications[searched++]!;
      if (!isSame(publication, returned)) continue;
      publication.outcome = 'unroutable';
      return;
    }
    isAnyUnmatched = true;
  };
  channel.on('return', noteReturn);
  try {
    await new Promise<void>((resolve) => {
      let waiting = publications.length;
      for (const publication of publications) {
        const { route, body, headers } = publication;
        const options = { mandatory: true, deliveryMode, headers };
        channel.publish(route.exchange, route.routingKey, body, options, (error) => {
          if (!error && publication.outcome === 'unconfirmed') publication.outcome = 'stored';
          if (--waiting === 0) resolve();
        });
      }
    });
  } finally {
    channel.off('return', noteReturn);
  }
  if (isAnyUnmatched) throw new Error('the broker returned a record as unroutable, but altered');
}

function isSame({ route, body, headers }: Publication, returned: Returned): boolean {
  const { fields, content, properties } = returned;
  return (
    route.exchange === fields.exchange &&
    route.routingKey === fields.routingKey &&
    body.equals(content) &&
    // The broker may have added headers of its own.
    Object.keys(headers).every((name) =>
      isDeepStrictEqual(headers[name], properties.headers?.[name]),
    )
  );
}
