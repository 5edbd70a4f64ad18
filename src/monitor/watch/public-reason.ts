// A service's error may quote a record, so only its kind is shown; the log has the text.
const KINDS: readonly (readonly [RegExp, string])[] = [
  [/ECONNREFUSED|connection refused/i, 'the connection was refused'],
  [/ENOTFOUND|EAI_AGAIN/, 'its host name does not resolve'],
  [/EHOSTUNREACH|ENETUNREACH/, 'its host cannot be reached'],
  [/ECONNRESET|EPIPE|hang up|connection .{0,40}(?:closed|lost)/i, 'the connection was lost'],
  [/ETIMEDOUT|timed? ?out|no answer|did not answer/i, 'it did not answer in time'],
  [/ answered 429$|throttl|exceeded|exhausted/i, 'it asks for less traffic'],
];

export function publicReason(text: string): string {
  const status = /^https?:\/\/\S+ answered ([45]\d\d)$/.exec(text)?.[1];
  if (status) return `it answered with HTTP status ${status}`;
  return KINDS.find(([pattern]) => pattern.test(text))?.[1] ?? 'the log says why';
}
