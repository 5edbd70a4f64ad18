import type { Schema } from '../../record/schema.js';
import type { JsonWriter } from './writer.js';

const TYPE_NAMES: Partial<Record<Schema['type'], string>> = { float32: 'float', float64: 'double' };

/** Writes a schema as JsonConverter describes it, with its members in the same order. */
export function writeSchemaBlock(writer: JsonWriter, schema: Schema, fieldName?: string): void {
  const { out } = writer;
  const member = (name: string): void => out.text(`,"${name}":`);
  const stringMember = (name: string, value: string | undefined): void => {
    if (value === undefined) return;
    member(name);
    writer.string(value);
  };
  const schemaMember = (name: string, inner: Schema): void => {
    member(name);
    writeSchemaBlock(writer, inner);
  };

  out.text(`{"type":"${TYPE_NAMES[schema.type] ?? schema.type}"`);
  if (schema.type === 'struct') {
    out.text(',"fields":[');
    schema.fields.forEach((field, index) => {
      if (index > 0) out.text(',');
      writeSchemaBlock(writer, field.schema, field.name);
    });
    out.text(']');
  } else if (schema.type === 'array') {
    schemaMember('items', schema.items);
  } else if (schema.type === 'map') {
    schemaMember('keys', schema.keys);
    schemaMember('values', schema.values);
  }
  out.text(`,"optional":${schema.optional}`);
  stringMember('name', schema.name);
  if (schema.version !== undefined) out.text(`,"version":${schema.version}`);
  stringMember('doc', schema.doc);
  if (schema.parameters) {
    out.text(',"parameters":{');
    Object.entries(schema.parameters).forEach(([name, value], index) => {
      if (index > 0) out.text(',');
      writer.string(name);
      out.text(':');
      writer.string(value);
    });
    out.text('}');
  }
  if (schema.default !== undefined && schema.default !== null) {
    member('default');
    writer.value(schema, schema.default);
  }
  stringMember('field', fieldName);
  out.text('}');
}
