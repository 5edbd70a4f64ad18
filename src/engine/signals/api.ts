import { randomUUID } from 'node:crypto';
import { errorReply, type Reply } from '../../monitor/route.js';
import { SignalRefused } from '../../source/signal.js';
import { unlessStopped } from './channel.js';
import type { Inbox } from './inbox.js';
import { parseSignalMessage } from './parse.js';

const MOST_WAITING = 100;
const TURN_WAIT_MS = 3000;
const RETRY_AFTER_SECONDS = 5;
const NO_TURN =
  'The gateway cannot obey a signal now: it is taking its first snapshot, is inside a long ' +
  'transaction, or waits for the source or the sink. The signal had no effect; send it again later.';

/** A caller forgets a signal that is accepted, so only one whose effect is saved may be. */
export async function acceptSignal(body: string, inbox: Inbox): Promise<Reply> {
  try {
    const signal = parseSignalMessage(body, randomUUID());
    if (!signal) return { status: 202 };
    if (inbox.waiting.length >= MOST_WAITING) {
      return tryLater(429, `${MOST_WAITING} signals are waiting already; send this one later.`);
    }
    const verdict = inbox.submit(signal, 'api');
    const isSettled = await unlessStopped(verdict, AbortSignal.timeout(TURN_WAIT_MS));
    if (!isSettled && inbox.withdraw(signal)) return tryLater(503, NO_TURN);
    const refusal = await verdict;
    if (refusal) throw refusal;
    return { status: 202 };
  } catch (error) {
    if (!(error instanceof SignalRefused)) throw error;
    return errorReply(400, `The signal was refused. ${error.message}`);
  }
}

function tryLater(status: number, reason: string): Reply {
  return { ...errorReply(status, reason), headers: { 'Retry-After': `${RETRY_AFTER_SECONDS}` } };
}
