import { until } from '../../tools/support/until.js';
import { rowOf } from './harness.js';

/**
 * Keeps each call's messages as plain objects. `answer(messages, call)` may wait, throw or give
 * failures; whatever it does not fail is stored.
 */
export function fakeSink({ answer, limits, name = 'fake', ...members } = {}) {
  const calls = [];
  const stored = [];
  const sink = {
    limits: { deliveryTimeoutMs: 0, ...limits },
    ...members,
    async send(messages) {
      const copies = messages.map(copyOf);
      const call = calls.push(copies);
      const failures = (await answer?.(messages, call)) ?? [];
      const failed = new Set(failures.flatMap((failure) => failure.messages));
      stored.push(...copies.filter((_, at) => !failed.has(messages[at])));
      return failures;
    },
  };
  return {
    name,
    sink,
    calls,
    stored,
    numbers: () => stored.map((message) => rowOf(message).n),
    batches: () => calls.map((call) => call.map((message) => rowOf(message).n)),
    called: (count) => until(`${count} sends`, () => calls.length >= count, { intervalMs: 1 }),
  };
}

function copyOf({ topic, kind, id, record, key, value, headers }) {
  const texts = headers.map((header) => [header.name, String(header.value)]);
  return {
    topic,
    kind,
    id,
    record,
    key: key && String(key),
    value: value && String(value),
    headers: Object.fromEntries(texts),
  };
}

/** An `answer` that gives one verdict on the messages that match. */
export function refusing(verdict, matches, reason = 'no good') {
  return (messages, call) => [
    { verdict, reason, messages: messages.filter((message) => matches(message, call)) },
  ];
}

/** An `answer` that holds every call until `open`. */
export function gate() {
  let open;
  const opened = new Promise((resolve) => (open = resolve));
  return { answer: () => opened, open: () => open() };
}

/** A fake sink as the dead-letter destination. */
export function fakeLetters({ longestRun = 100, ...options } = {}) {
  const fake = fakeSink(options);
  const redact = (text) => text.replaceAll('hunter2', '***');
  const letters = () => fake.stored.map(({ value }) => JSON.parse(value));
  return { ...fake, topic: 'dead', longestRun, redact, letters };
}

/** Lets all that is not waiting for a test run its course, a due save included. */
export async function settle() {
  for (let turn = 0; turn < 3; turn++) await new Promise((resolve) => setTimeout(resolve));
}
