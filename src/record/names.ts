// Debezium's ways to make a name valid in Avro.

type NameAdjustment = 'none' | 'avro' | 'avro_unicode';

export function adjustSchemaName(name: string, mode: NameAdjustment): string {
  return adjust(name, mode, /^[^a-zA-Z]|[^a-zA-Z\d.]/g);
}

export function adjustFieldName(name: string, mode: NameAdjustment): string {
  return adjust(name, mode, /^[^a-zA-Z]|[^a-zA-Z\d]/g);
}

function adjust(name: string, mode: NameAdjustment, forbidden: RegExp): string {
  if (mode === 'none') return name;
  if (mode === 'avro_unicode') return name.replace(forbidden, escapeUnit);
  // A digit is forbidden only at the start, and stays.
  return name.replace(forbidden, (unit) => (/\d/.test(unit) ? `_${unit}` : '_'));
}

/** Padded as Debezium pads it, which is not always to four digits. */
export function escapeUnit(unit: string): string {
  const hex = unit.charCodeAt(0).toString(16);
  return `_u${hex.length <= 2 ? '00' : ''}${hex}`;
}
