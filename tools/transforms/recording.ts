// A line is a case and its records, or a number and a part that later lines name as {"$": number}.
import fs from 'node:fs';
import { type Output, RECORDING } from './scenario.js';

const SHORTEST_SHARED = 120;

export function writeRecording(output: Output): void {
  const lines: string[] = [];
  const numbers = new Map<string, number>();
  const share = (_key: string, value: unknown): unknown => {
    const text = JSON.stringify(value);
    if (typeof value !== 'object' || value === null || text.length < SHORTEST_SHARED) return value;
    if (!('type' in value || 'connector' in value || 'type' in Object((value as unknown[])[0])))
      return value;
    if (!numbers.has(text)) {
      numbers.set(text, numbers.size);
      lines.push(`[${numbers.size - 1},${text}]`);
    }
    return { $: numbers.get(text) };
  };
  for (const entry of Object.entries(output)) {
    lines.push(JSON.stringify(JSON.parse(JSON.stringify(entry), share)));
  }
  fs.writeFileSync(RECORDING, `${lines.join('\n')}\n`);
}

export function readRecording(): Output {
  const output: Output = {};
  const parts: unknown[] = [];
  for (const line of fs.readFileSync(RECORDING, 'utf8').trim().split('\n')) {
    const [name, value] = JSON.parse(line, (_key, part: { $?: number } | null) =>
      part?.$ === undefined ? part : parts[part.$],
    ) as [string | number, unknown[]];
    if (typeof name === 'number') parts[name] = value;
    else output[name] = value;
  }
  return output;
}
