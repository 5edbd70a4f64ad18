import { text } from '../../config/option-types.js';
import { defineOptions } from '../../config/option.js';
import type { Header } from '../../record/change-record.js';
import { required } from '../../record/schema.js';
import { PREFIX } from '../common/options.js';
import { withHeaders } from '../common/records.js';
import { defineTransform } from '../transform.js';

const options = defineOptions({
  title: 'Transform `InsertHeader`',
  prefix: PREFIX,
  options: {
    name: { key: 'header', type: text, required: true, doc: "The header's name." },
    literal: {
      key: 'value.literal',
      type: text,
      required: true,
      doc: 'Its value: a boolean or a number if it reads as one, and otherwise text.',
    },
  },
});

/** In the narrowest type that holds it. */
function typed(literal: string): Omit<Header, 'name'> {
  if (/^(?:true|false)$/i.test(literal)) {
    return { schema: required('boolean'), value: literal.toLowerCase() === 'true' };
  }
  const whole = /^([+-]?\d+)(?:\.0*)?$/.exec(literal)?.[1];
  if (whole !== undefined) {
    const value = BigInt(whole);
    const bits = ([8, 16, 32, 64] as const).find((size) => BigInt.asIntN(size, value) === value);
    if (bits) return { schema: required(`int${bits}`), value: bits < 64 ? Number(value) : value };
  } else if (/^[+-]?\d*\.\d+$/.test(literal)) {
    const isShort = literal.replace(/\D/g, '').replace(/^0+/, '').length <= 7;
    return { schema: required(isShort ? 'float32' : 'float64'), value: Number(literal) };
  }
  return { schema: required('string'), value: literal };
}

export default defineTransform({
  options,
  create({ name, literal }) {
    const only = [{ name, ...typed(literal) }];
    return {
      apply: (record) =>
        withHeaders(record, record.headers.length === 0 ? only : record.headers.concat(only)),
    };
  },
});
