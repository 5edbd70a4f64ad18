import { randomUUID } from 'node:crypto';
import { errorReply, type Reply } from '../../monitor/route.js';
import { SignalRefused } from '../../source/signal.js';
import { unlessStopped } from './channel.js';
import type { Inbox } from './inbox.js';
import { parseSignalMessage } from './parse.js';

const MOST_WAITING = 100;
/** Most signals are saved or refused by then. One that meets a first snapshot waits for its end. */
const VERDICT_WAIT_MS = 3000;

export async function acceptSignal(body: string, inbox: Inbox): Promise<Reply> {
  try {
    const signal = parseSignalMessage(body, randomUUID());
    if (!signal) return { status: 202 };
    if (inbox.waiting.length >= MOST_WAITING) {
      return errorReply(429, `${MOST_WAITING} signals are waiting already; send this one later.`);
    }
    const verdict = inbox.submit(signal, 'api');
    const settled = await unlessStopped(verdict, AbortSignal.timeout(VERDICT_WAIT_MS));
    if (settled?.result) throw settled.result;
    return { status: 202, headers: { 'Tailrace-Signal': settled ? 'saved' : 'waiting' } };
  } catch (error) {
    if (!(error instanceof SignalRefused)) throw error;
    return errorReply(400, `The signal was refused. ${error.message}`);
  }
}
