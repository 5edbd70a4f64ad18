import { messageOf } from '../../../errors.js';
import type { CaptureContext } from '../context.js';

/** Says when a heartbeat record is due, on a timer, so that an idle server has them too. */
export class Heartbeat {
  private isDue: boolean;
  private isQuerying = false;
  private readonly timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly context: CaptureContext,
    onDue: () => void,
  ) {
    const { heartbeatIntervalMs } = context.records.options;
    this.isDue = heartbeatIntervalMs > 0;
    if (!this.isDue) return;
    this.timer = setInterval(() => {
      this.isDue = true;
      onDue();
    }, heartbeatIntervalMs);
  }

  /** True once for each beat. */
  take(): boolean {
    if (!this.isDue) return false;
    this.isDue = false;
    void this.runQuery();
    return true;
  }

  stop(): void {
    clearInterval(this.timer);
  }

  private async runQuery(): Promise<void> {
    const { server, records, log } = this.context;
    const sql = records.options.heartbeatQuery;
    if (sql === undefined || this.isQuerying) return;
    this.isQuerying = true;
    try {
      await server.withSession((session) => session.query(sql));
    } catch (error) {
      if (!server.connector.signal.aborted)
        log.warn(`heartbeat.action.query failed: ${messageOf(error)}`);
    } finally {
      this.isQuerying = false;
    }
  }
}
