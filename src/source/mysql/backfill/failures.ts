import { messageOf } from '../../../errors.js';
import { ConnectionLost, isServerError, ServerError } from '../server/errors.js';
import { losesView, ViewLost } from '../snapshot/read-view.js';

const MUST_PREPARE_AGAIN = 1615;
/** These quote only names. Others may quote the values of a row or a condition. */
const OF_THE_STATEMENT = [1044, 1046, 1049, 1052, 1054, 1142, 1143, 1146, 1267, 1305, 1370];

/** Whether the same read may well succeed later. */
export function isPassing(error: unknown): boolean {
  return (
    error instanceof ConnectionLost ||
    error instanceof ViewLost ||
    losesView(error) ||
    isServerError(error, MUST_PREPARE_AGAIN)
  );
}

/** Holds no row data. */
export function describeFailure(error: unknown): string {
  if (!(error instanceof ServerError)) return messageOf(error).replace(/\.?$/, '.');
  const { errno, reason } = error;
  const shown = OF_THE_STATEMENT.includes(errno) ? reason : reason.replace(/['"].*['"]/s, '…');
  return `${shown.replace(/\s+/g, ' ').replace(/\.$/, '')} (error ${errno}).`;
}
