import { spawn } from 'node:child_process';
import path from 'node:path';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { killOnExit, signalGroup } from './cleanup.js';
import { until } from './until.js';

/** Keeps cloud SDKs from looking for an instance metadata service. */
export const NO_CLOUD_METADATA = {
  AWS_EC2_METADATA_DISABLED: 'true',
  METADATA_SERVER_DETECTION: 'none',
};

const STDERR_KEPT = 1_000_000;
const TAIL_LENGTH = 4000;

/** A program and its arguments. */
export type Command = readonly [string, ...string[]];

export interface ChildOptions {
  /** What errors call it. Defaults to the program's name. */
  name?: string;
  cwd?: string;
  /** Added to this process's environment; `undefined` removes a variable. */
  env?: NodeJS.ProcessEnv;
  input?: string;
  /** Takes each line of standard output, which `lines` then does not keep. */
  onLine?: (line: string) => void;
}

/** A running program that never outlives this process. */
export class Child {
  readonly name: string;
  readonly pid: number | undefined;
  /** Standard output so far. */
  readonly lines: string[] = [];
  /** Pausing it holds the program still, once the pipe is full. */
  readonly stdout: Readable;
  /** Standard error so far: its last million characters. */
  stderr = '';
  /** Undefined while it runs; null when a signal ended it or it never started. */
  exitCode: number | null | undefined;
  /** Gives the exit code, once all output has been read. */
  readonly exited: Promise<number | null>;

  constructor([program, ...args]: Command, options: ChildOptions = {}) {
    this.name = options.name ?? path.basename(program);
    const child = spawn(program, args, {
      cwd: options.cwd,
      env: { ...process.env, ...NO_CLOUD_METADATA, ...options.env },
      // A process group of its own lets one signal reach whatever it starts in turn.
      detached: true,
    });
    this.pid = child.pid;
    this.stdout = child.stdout;
    const release = child.pid === undefined ? undefined : killOnExit(child.pid);
    // A program that exits without reading its input is judged by its exit code.
    child.stdin.on('error', () => {}).end(options.input);
    createInterface(child.stdout).on('line', options.onLine ?? ((line) => this.lines.push(line)));
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      this.stderr = (this.stderr + text).slice(-STDERR_KEPT);
    });
    child.on('error', (error) => (this.stderr += error.message));
    this.exited = new Promise((resolve) => {
      child.on('close', (code) => {
        release?.();
        resolve((this.exitCode = child.pid === undefined ? null : code));
      });
    });
  }

  get running(): boolean {
    return this.exitCode === undefined;
  }

  /** Sends a signal and returns at once, as SIGSTOP and SIGCONT need. */
  signal(signal: NodeJS.Signals): void {
    if (this.running && this.pid !== undefined) signalGroup(this.pid, signal);
  }

  /** Sends a signal and waits for the exit code. */
  kill(signal: NodeJS.Signals = 'SIGTERM'): Promise<number | null> {
    this.signal(signal);
    return this.exited;
  }

  /** As `until`, but fails with the program's log, and at once if the program ends first. */
  async until<T>(...[what, probe, options]: Parameters<typeof until<T>>): Promise<T> {
    const probeWhileRunning = async () => {
      const hadEnded = !this.running;
      const result = await probe();
      if (!result && hadEnded) {
        throw new Error(`Exited with code ${this.exitCode} while waiting for ${what}`);
      }
      return result;
    };
    try {
      return await until<T>(what, probeWhileRunning, options);
    } catch (error) {
      throw this.failure((error as Error).message);
    }
  }

  /** An error that ends with the last of the program's output. */
  failure(problem: string): Error {
    const tails = [this.lines.slice(-40).join('\n'), this.stderr].map((text) =>
      text.slice(-TAIL_LENGTH).trim(),
    );
    return new Error([`${this.name}: ${problem}`, ...tails.filter(Boolean)].join('\n'));
  }
}

/** Runs a program to its end and returns its output; any exit code but 0 is an error. */
export async function run(command: Command, options?: ChildOptions): Promise<string> {
  const child = new Child(command, options);
  const code = await child.exited;
  if (code !== 0) throw child.failure(`Exited with code ${code}`);
  return child.lines.join('\n');
}
