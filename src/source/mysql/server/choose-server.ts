import type { BinlogPosition } from '../position.js';
import { Connector } from './connector.js';
import { ConnectionLost, PositionGone, WrongServer } from './errors.js';
import type { ConnectionOptions } from './options.js';
import { Server } from './server.js';
import type { Session } from './session.js';
import { verifyPosition } from './verify-position.js';

/** Some servers refused the position, and the others did not answer; one of those may yet. */
export class NoServerYet extends ConnectionLost {
  constructor(readonly refusal: PositionGone | WrongServer) {
    super(refusal.problem);
  }
}

/** The first of the configured servers that answers and can carry on from the position. */
export async function chooseServer(
  options: ConnectionOptions,
  position: BinlogPosition | undefined,
  signal: AbortSignal,
): Promise<{ server: Server; session: Session }> {
  const silences: string[] = [];
  let refusal: PositionGone | WrongServer | undefined;
  for (const address of options.addresses) {
    let session: Session | undefined;
    try {
      const reached = await Connector.reach(address, options, signal);
      ({ session } = reached);
      const server = await Server.describe(reached.connector, session);
      if (position) await verifyPosition(server, session, position);
      return { server, session };
    } catch (error) {
      session?.close();
      if (error instanceof ConnectionLost) silences.push(error.message);
      else if (error instanceof PositionGone || error instanceof WrongServer) refusal ??= error;
      else throw error;
    }
  }
  if (!refusal) throw new ConnectionLost(silences.join('; '));
  throw silences.length > 0 ? new NoServerYet(refusal) : refusal;
}
