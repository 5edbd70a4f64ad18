import { expect, test } from 'vitest';
import { FatalError } from '../../../../src/errors.js';
import {
  ConnectionLost,
  driverError,
  ServerError,
} from '../../../../src/source/mysql/server/errors.js';

test.each([
  ['a reset connection', { code: 'ECONNRESET', errno: -104 }, ConnectionLost],
  ['a closed connection', { message: "Can't write in closed state" }, ConnectionLost],
  ['a server that is shutting down', { errno: 1053, sqlMessage: 'shutdown' }, ConnectionLost],
  ['a refusal', { errno: 1142, sqlMessage: 'denied' }, ServerError],
  ['a fault of the driver', { message: 'Encoding not recognized' }, FatalError],
])('%s is retried only if that can help', (_what, fields, kind) => {
  expect(driverError(Object.assign(new Error('failed'), fields)).constructor).toBe(kind);
});
