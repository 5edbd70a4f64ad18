import { setImmediate } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

export async function collectGarbage() {
  // A WeakRef holds its target until the turn that made or read it has ended.
  await setImmediate();
  setFlagsFromString('--expose-gc');
  runInNewContext('gc')();
}
