/** A server with more to send does not stay silent for this long. */
const QUIET_MS = 1000;

/** How far reading is behind the log's end, judged without asking the server. */
export class SourceLag {
  /** Everything that was committed before this time has been read. */
  private completeAt: number | undefined;
  private movedAt = 0;
  private heardAt = 0;
  private hasMore = false;
  private isCut = false;

  get hasBegun(): boolean {
    return this.completeAt !== undefined;
  }

  read(committedAt: number | undefined, hasMore: boolean): void {
    this.heardAt = Date.now();
    if (committedAt !== undefined || hasMore || !this.hasBegun || this.isCut) {
      this.completeAt = committedAt ?? this.heardAt - (this.msAt(this.heardAt) ?? 0);
      this.movedAt = this.heardAt;
    }
    this.hasMore = hasMore;
    this.isCut = false;
  }

  /** From now on, whatever was committed since the server was last heard from may be waiting. */
  cut(): void {
    if (this.completeAt === undefined || this.isCut) return;
    this.completeAt = this.heardAt - this.msAt(this.heardAt)!;
    this.isCut = true;
  }

  /** Undefined until the log is read. */
  msAt(now: number): number | undefined {
    const { completeAt, movedAt } = this;
    if (completeAt === undefined) return undefined;
    if (this.isCut || this.hasMore) return now - completeAt;
    return now - movedAt < QUIET_MS ? movedAt - completeAt : 0;
  }
}
