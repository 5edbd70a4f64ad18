/** One connection, made when it is needed and dropped when anything goes wrong on it. */
export class Line<Connection> {
  private current: { connection: Promise<Connection>; hangUp: AbortController } | undefined;

  /** The signal that `connect` is given must close the connection. */
  constructor(private readonly connect: (signal: AbortSignal) => Promise<Connection>) {}

  async use<T>(signal: AbortSignal, work: (connection: Connection) => Promise<T>): Promise<T> {
    signal.throwIfAborted();
    const current = (this.current ??= this.open());
    const drop = (): void => {
      if (this.current === current) this.close();
    };
    signal.addEventListener('abort', drop);
    try {
      return await work(await current.connection);
    } catch (error) {
      // After a failover the address leads elsewhere, so even a refusal calls for a new connection.
      drop();
      throw error;
    } finally {
      signal.removeEventListener('abort', drop);
    }
  }

  close(): void {
    this.current?.hangUp.abort();
    this.current = undefined;
  }

  private open(): NonNullable<Line<Connection>['current']> {
    const hangUp = new AbortController();
    return { connection: this.connect(hangUp.signal), hangUp };
  }
}
