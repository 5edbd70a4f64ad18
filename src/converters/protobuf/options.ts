import { boolean } from '../../config/option-types.js';
import { defineOptions, type ValuesOf } from '../../config/option.js';
import { FORMAT_PREFIX } from '../format-settings.js';

export const protobufOptions = defineOptions({
  title: 'Format `protobuf`',
  prefix: FORMAT_PREFIX,
  options: {
    optionalForNullables: {
      key: 'optional.for.nullables',
      type: boolean,
      default: 'true',
      doc: 'Marks nullable fields `optional`; without that, NULL reads as zero or empty.',
    },
    wrapperForNullables: {
      key: 'wrapper.for.nullables',
      type: boolean,
      default: 'false',
      doc: 'Gives them types such as `google.protobuf.StringValue` instead.',
    },
  },
  ignored: ['enhanced.protobuf.schema.support'],
});

export type ProtobufOptions = ValuesOf<typeof protobufOptions>;
