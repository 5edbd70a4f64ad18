// A converter of your own: each change as a line of CSV.
//
//   debezium.format.value=clientprovided
//   debezium.format.value.class=./csv-converter.mjs
//   debezium.format.value.separator=;

/** @type {import('tailrace').ValueConverterFactory} */
export default ({ separator = ',' }) => ({
  format: { content: 'text', mediaType: 'text/csv' },

  convert(topic, schema, value) {
    // DDL, heartbeats and truncates have no row.
    const row = value.after ?? value.before;
    if (!row) return null;
    return [value.op, ...Object.values(row)].map(cellOf).join(separator);
  },
});

function cellOf(value) {
  if (value === null) return '';
  if (Buffer.isBuffer(value)) return value.toString('base64');
  const text = typeof value === 'object' ? JSON.stringify(value) : String(value);
  return `"${text.replaceAll('"', '""')}"`;
}
