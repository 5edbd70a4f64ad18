export const DAY_MS = 86_400_000;

export const CONNECT_DATE = 'org.apache.kafka.connect.data.Date';
export const CONNECT_TIME = 'org.apache.kafka.connect.data.Time';
export const CONNECT_TIMESTAMP = 'org.apache.kafka.connect.data.Timestamp';

/** The logical types that count from the epoch, with their units in a millisecond. */
export const UNITS_PER_MS: ReadonlyMap<string | undefined, number> = new Map([
  [CONNECT_TIMESTAMP, 1],
  ['io.debezium.time.Timestamp', 1],
  ['io.debezium.time.MicroTimestamp', 1e3],
  ['io.debezium.time.NanoTimestamp', 1e6],
]);

/** Rounds towards the past. */
export function toMillis(count: number | bigint, unitsPerMs: number): number {
  if (typeof count === 'number' || unitsPerMs <= 1) return Math.floor(Number(count) / unitsPerMs);
  const units = BigInt(unitsPerMs);
  return Number(count / units) - (count % units < 0n ? 1 : 0);
}

/** `count` and so many milliseconds, exactly. */
export function plusMillis(
  count: number | bigint,
  millis: number,
  unitsPerMs: number,
): number | bigint {
  const sum = Number(count) + millis * unitsPerMs;
  if (typeof count === 'number' && Number.isSafeInteger(sum)) return sum;
  const exact = BigInt(count) + BigInt(millis) * BigInt(unitsPerMs);
  if (BigInt.asIntN(64, exact) !== exact) throw new Error('the time does not fit 64 bits.');
  return exact;
}

export function twoDigits(number: number): string {
  return String(number).padStart(2, '0');
}
