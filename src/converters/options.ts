import { text } from '../config/option-types.js';
import { defineOptions } from '../config/option.js';
import { FORMAT_PREFIX } from './format-settings.js';

export const classOptions = defineOptions({
  title: 'Format `clientprovided`',
  prefix: FORMAT_PREFIX,
  options: {
    name: {
      key: 'class',
      type: text,
      doc: 'The path or package name of your converter, or the class of a Java one that has a counterpart here; it replaces any format.',
    },
  },
  ignored: ['converter.type'],
});

export const binaryOptions = defineOptions({
  title: 'Format `binary`',
  prefix: FORMAT_PREFIX,
  options: {
    delegate: {
      key: 'delegate.converter.type',
      type: text,
      doc: 'Converts whatever is not bytes: a `class`, whose options follow this key and a dot.',
    },
  },
  ignored: ['delegate.converter.type.schemas.enable'],
});
