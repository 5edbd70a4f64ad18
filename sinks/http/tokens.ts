import type { Endpoint } from './client.js';

/** The share of a token's lifetime after which it is replaced. */
const USEFUL_LIFE = 0.9;

interface Grant {
  readonly authorization: string;
  /** Undefined if the server did not say: it is then used until it is refused. */
  readonly lifetimeMs: number | undefined;
}

export interface Issuer {
  readonly endpoints: readonly Endpoint[];
  issue(): Promise<Grant>;
}

/** Keeps a current token, with one request for it however many lanes wait. */
export class Tokens {
  private current: Promise<string> | undefined;
  private latest: string | undefined;
  private renewAt = Infinity;

  constructor(private readonly issuer: Issuer) {}

  authorization(): Promise<string> {
    if (performance.now() >= this.renewAt) this.current = undefined;
    return (this.current ??= this.renew());
  }

  /** The receiver refused it. Other lanes may have replaced it already. */
  discard(authorization: string): void {
    if (authorization === this.latest) this.current = undefined;
  }

  close(): void {
    for (const endpoint of this.issuer.endpoints) endpoint.close();
  }

  private async renew(): Promise<string> {
    const askedAt = performance.now();
    this.renewAt = Infinity;
    this.latest = undefined;
    try {
      const { authorization, lifetimeMs = Infinity } = await this.issuer.issue();
      this.renewAt = askedAt + lifetimeMs * USEFUL_LIFE;
      return (this.latest = authorization);
    } catch (error) {
      this.current = undefined;
      throw error;
    }
  }
}
