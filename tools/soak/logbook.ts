import fs from 'node:fs';
import path from 'node:path';
import type { Child } from '../support/child.js';

/** Tells what happens, and collects what went wrong. */
export class Logbook {
  readonly problems: string[] = [];
  private readonly children: Child[] = [];

  note(text: string): void {
    console.log(`${new Date().toISOString().slice(11, 23)} ${text}`);
  }

  problem(text: string): void {
    this.problems.push(text);
    this.note(`PROBLEM ${text}`);
  }

  keep(child: Child): void {
    this.children.push(child);
  }

  saveLogs(dir: string): void {
    fs.mkdirSync(dir, { recursive: true });
    for (const [index, { pid, stderr }] of this.children.entries()) {
      fs.writeFileSync(path.join(dir, `${String(index).padStart(3, '0')}-${pid}.log`), stderr);
    }
  }
}
