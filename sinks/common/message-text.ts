import type { Format, Message, MessageHeader } from '../../src/index.js';

const asText = (bytes: Buffer, start: number, end: number) => bytes.toString('utf8', start, end);
const asBase64 = (bytes: Buffer, start: number, end: number) =>
  bytes.toString('base64', start, end);

/** For a service whose keys are text: a binary key is in base64. */
export function keyText(message: Message, { content }: Format): string | undefined {
  if (message.keySize < 0) return undefined;
  return message.withKey(content === 'binary' ? asBase64 : asText);
}

/**
 * For a service whose headers are text. A null header is left out. One that is binary, or that the
 * service would alter, is in base64 under `<name>-base64`.
 */
export function textHeaders(
  headers: readonly MessageHeader[],
  { content }: Format,
  altered?: RegExp,
): [name: string, value: string][] {
  return headers.flatMap(({ name, value }): [string, string][] => {
    if (value === null) return [];
    const text = content === 'binary' ? undefined : value.toString();
    if (text !== undefined && !altered?.test(text)) return [[name, text]];
    return [[`${name}-base64`, value.toString('base64')]];
  });
}
