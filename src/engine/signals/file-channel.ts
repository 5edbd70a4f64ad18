// Emptying the file, as Debezium does, loses whatever is appended at that moment, and renaming it
// loses the lines of a writer that keeps it open. So a line is blanked where it stands, and only
// once its effect is saved.
import { type FileHandle, open } from 'node:fs/promises';
import { pause } from '../../backoff.js';
import { unlessMissing } from '../../state/durable-files.js';
import { type ChannelContext, Persistence, unlessStopped } from './channel.js';
import { MOST_SIGNAL_BYTES } from './parse.js';

/** A line that fills it is past the limit. */
const WINDOW_BYTES = 2 * MOST_SIGNAL_BYTES;
const NEWLINE = 0x0a;
const SPACE = 0x20;

interface Line {
  readonly at: number;
  readonly number: number;
  /** Without its newline, and only the start of one that is past the limit. */
  readonly bytes: Buffer;
  readonly hasNewline: boolean;
}

export class FileChannel {
  private readonly window = Buffer.allocUnsafe(WINDOW_BYTES);
  private readonly persistence: Persistence;
  private unfinished: { readonly text: string; looks: number } | undefined;

  constructor(
    private readonly path: string,
    private readonly context: ChannelContext,
  ) {
    this.persistence = new Persistence(`The signal file ${path}`, context);
  }

  async run(onLook: () => void): Promise<void> {
    const { stopped, pollIntervalMs } = this.context;
    while (!stopped.aborted) {
      const lines = await this.persistence.until(() => this.withFile((file) => this.scan(file)));
      const next = lines?.length ? this.obey(lines) : pause(pollIntervalMs, stopped);
      onLook();
      await next;
    }
  }

  private async obey(lines: readonly Line[]): Promise<void> {
    const { inbox, stopped } = this.context;
    const outcomes = lines.map(({ bytes, number }) =>
      inbox.receive(bytes.toString(), 'file', `on line ${number} of ${this.path}`),
    );
    for (const [index, line] of lines.entries()) {
      const settled = await unlessStopped(outcomes[index]!, stopped);
      if (!settled) return;
      const isRefused = settled.result !== undefined;
      await this.persistence.until(() => this.withFile((file) => mark(file, line, isRefused)));
    }
  }

  /** Also for writing, since a signal that cannot be marked would be obeyed at every start. */
  private async withFile<T>(use: (file: FileHandle) => Promise<T>): Promise<T | undefined> {
    const file = await unlessMissing(open(this.path, 'r+'));
    return file && use(file).finally(() => file.close());
  }

  /** The signals of the first window that has any. */
  private async scan(file: FileHandle): Promise<Line[]> {
    const found: Line[] = [];
    let isInLongLine = false;
    for (let at = 0, number = 1, isFull = true; isFull && found.length === 0;) {
      const { bytesRead } = await file.read(this.window, 0, WINDOW_BYTES, at);
      let rest = this.window.subarray(0, bytesRead);
      isFull = bytesRead === WINDOW_BYTES;
      if (at === 0 && /^(?:fffe|feff)/.test(rest.toString('hex', 0, 2))) {
        throw new Error('It is in UTF-16; save it as UTF-8.');
      }
      while (rest.length > 0) {
        // Signals that were blanked do not count towards the size of one that follows on their line.
        let blanks = 0;
        while (rest[blanks] === SPACE) blanks++;
        [at, rest] = [at + blanks, rest.subarray(blanks)];
        const end = rest.indexOf(NEWLINE);
        const hasNewline = end >= 0;
        const bytes = hasNewline ? rest.subarray(0, end) : rest;
        // The next window starts with this line.
        if (!hasNewline && isFull && rest.length < WINDOW_BYTES) break;
        const text: string = isInLongLine ? '' : bytes.toString().trim();
        if (/^[^#]/.test(text) && (hasNewline || isFull || this.isWhole(text))) {
          found.push({ at, number, bytes: Buffer.from(bytes), hasNewline });
        }
        isInLongLine = !hasNewline && (isInLongLine || text !== '');
        const length = bytes.length + Number(hasNewline);
        [at, number, rest] = [at + length, number + Number(hasNewline), rest.subarray(length)];
      }
    }
    return found;
  }

  /** A last line with no newline may still be being written. */
  private isWhole(text: string): boolean {
    try {
      JSON.parse(text);
      return true;
    } catch {
      if (this.unfinished?.text !== text) this.unfinished = { text, looks: 0 };
      if (++this.unfinished.looks === 2) {
        this.context.log.warn(
          `The last line of ${this.path} is not yet valid JSON; waiting for its end or a newline.`,
        );
      }
      return false;
    }
  }
}

/** A refused line becomes a comment, for its author to mend, unless more may be appended to it. */
async function mark(file: FileHandle, line: Line, isRefused: boolean): Promise<void> {
  const { at, bytes, hasNewline } = line;
  const { buffer, bytesRead } = await file.read(Buffer.alloc(bytes.length), 0, bytes.length, at);
  // The file was written anew meanwhile.
  if (!buffer.subarray(0, bytesRead).equals(bytes)) return;
  if (isRefused && (hasNewline || bytes.length === WINDOW_BYTES)) {
    const indent = /^\s*/.exec(bytes.toString())![0];
    await file.write('#', at + Buffer.byteLength(indent));
  } else await file.write(' '.repeat(bytes.length), at);
  await file.datasync();
}
