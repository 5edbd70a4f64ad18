import type { Message } from '../message.js';
import type { SinkLimits } from '../sink.js';

type Messages = readonly Message[];

export function sizeIn(limits: SinkLimits, message: Message): number {
  return limits.sizeOf ? limits.sizeOf(message) : message.size;
}

export function splitIntoLanes(messages: Messages, limits: SinkLimits): Messages[] {
  if (!limits.laneOf) return [messages];
  const lanes = new Map<string, Message[]>();
  for (const message of messages) {
    const name = limits.laneOf(message);
    const lane = lanes.get(name);
    if (lane) lane.push(message);
    else lanes.set(name, [message]);
  }
  return [...lanes.values()];
}

/** One lane's batches, to be sent one after another. */
export function cutIntoBatches(messages: Messages, limits: SinkLimits): Messages[] {
  if (messages.length <= 1) return messages.length === 0 ? [] : [messages];
  if (!limits.distinctKeys) return cutBySize(messages, limits);
  return splitIntoRounds(messages).flatMap((round) => cutBySize(round, limits));
}

/**
 * Round n holds each key's nth message. Cutting at each repeated key instead would end a batch at
 * every delete, which its tombstone follows. A topic's keyless messages count as one key, since any
 * two may be of one row; but a snapshot's rows all differ, and share a round.
 */
function splitIntoRounds(messages: Messages): Message[][] {
  const rounds: Message[][] = [];
  const countsByTopic = new Map<string, Map<string, number>>();
  for (const message of messages) {
    let counts = countsByTopic.get(message.topic);
    if (!counts) countsByTopic.set(message.topic, (counts = new Map()));
    const isKeyless = message.keySize < 0;
    const key = isKeyless ? '' : message.withKey(asLatin1);
    const count = counts.get(key) ?? 0;
    const round = isKeyless && message.kind === 'read' ? 0 : count;
    counts.set(key, Math.max(count, round + 1));
    (rounds[round] ??= []).push(message);
  }
  return rounds;
}

function asLatin1(buffer: Buffer, start: number, end: number): string {
  return buffer.toString('latin1', start, end);
}

function cutBySize(messages: Messages, limits: SinkLimits): Messages[] {
  const { batchMessages = Infinity, batchBytes = Infinity } = limits;
  if (messages.length <= batchMessages && batchBytes === Infinity) return [messages];
  const batches: Messages[] = [];
  let start = 0;
  let bytes = 0;
  for (let at = 0; at < messages.length; at++) {
    const size = batchBytes === Infinity ? 0 : sizeIn(limits, messages[at]!);
    if (at > start && (at - start >= batchMessages || bytes + size > batchBytes)) {
      batches.push(messages.slice(start, at));
      start = at;
      bytes = 0;
    }
    bytes += size;
  }
  batches.push(start === 0 ? messages : messages.slice(start));
  return batches;
}
