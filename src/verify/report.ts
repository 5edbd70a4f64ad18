import { count, plural } from '../monitor/status/wording.js';
import type { Outcome } from './destination.js';
import type { Difference } from './tally/tally.js';

type Verdict = 'equal' | 'differs' | 'not verified';

const DIFFERENCES: readonly Difference[] = ['missing', 'stale', 'surplus'];
const INDENT = ' '.repeat('not verified  '.length);

export function verdictOf({ obstacle, counts, expired }: Outcome): Verdict {
  if (obstacle !== undefined) return 'not verified';
  if (DIFFERENCES.some((kind) => counts[kind] > 0)) return 'differs';
  return expired > 0 ? 'not verified' : 'equal';
}

/** Names keys, and never a value. */
export function describeOutcome(outcome: Outcome, noun: string): string[] {
  const { name, tables, counts, obstacle, expired } = outcome;
  const subject = tables.join(', ') + (name === undefined ? '' : ` in ${noun} ${name}`);
  const head = verdictOf(outcome).padEnd(INDENT.length) + subject;
  if (obstacle !== undefined) return [head, INDENT + obstacle];

  const figures = [
    plural(counts.rows, 'row'),
    ...DIFFERENCES.filter((kind) => counts[kind] > 0).map(
      (kind) => `${count(counts[kind])} ${kind}`,
    ),
  ];
  if (counts.inFlight > 0) figures.push(`${count(counts.inFlight)} in flight and right`);
  const details = DIFFERENCES.flatMap((kind) => keyLines(outcome, kind));
  if (expired > 0) {
    details.push(
      `The topic has lost its oldest messages, so ${plural(expired, 'row')} that it lacks may have been delivered. ` +
        'To keep every row set cleanup.policy=compact, and send them again with `tailrace snapshot`.',
    );
  }
  return [`${head}: ${figures.join(', ')}`, ...details.map((line) => INDENT + line)];
}

function keyLines({ keys, counts, hasSecretKey }: Outcome, kind: Difference): string[] {
  const unnamed = counts[kind] - keys[kind].length;
  const lines = [...keys[kind]];
  if (unnamed > 0 && hasSecretKey) lines.push(`${plural(unnamed, 'key')} (withheld)`);
  else if (unnamed > 0 && lines.length > 0) lines.push(`and ${count(unnamed)} more`);
  return lines.map((line) => `${kind.padEnd(9)}${line}`);
}

export function summarise(outcomes: readonly Outcome[]): string {
  const tablesThat = (verdict: Verdict): number =>
    new Set(outcomes.flatMap((each) => (verdictOf(each) === verdict ? each.tables : []))).size;
  return `Tables: ${tablesThat('equal')} equal, ${tablesThat('differs')} different, ${tablesThat('not verified')} not verified.`;
}
