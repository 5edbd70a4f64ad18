import { importUserModule } from '../config/user-module.js';
import { FatalError, messageOf, reasonOf } from '../errors.js';
import { toPlain } from '../record/plain.js';
import { BINARY_FORMAT, type Converter, type ConverterPlugin } from './converter.js';
import type { ValueConverter, ValueConverterFactory } from './converter.js';
import type { CreateConverter, FormatSettings } from './format-settings.js';

const JAVA_CLASS = /^(?:[a-z_]\w*\.){2,}[A-Z][\w$]*$/;

/** The module's default export is a `ValueConverterFactory`, or the result of `defineConverter`. */
export async function configureUserConverter(
  specifier: string,
  key: string,
  settings: FormatSettings,
): Promise<CreateConverter> {
  let exported: unknown;
  try {
    exported = await importUserModule(specifier);
    if (typeof exported !== 'function' && !isPlugin(exported)) {
      throw new Error(`the default export of ${specifier} is not a function`);
    }
  } catch (error) {
    const reason = JAVA_CLASS.test(specifier)
      ? `the Java class ${specifier} cannot run here; port it to a JavaScript module and give its path`
      : reasonOf(error);
    settings.report(`${key}: ${reason}.`);
  }
  if (isPlugin(exported)) {
    const plugin = exported;
    const values = settings.read(plugin.options);
    return (context) => plugin.create(values, context);
  }
  const options = settings.readRest();
  return () => adapt(specifier, instantiate(specifier, exported as ValueConverterFactory, options));
}

function isPlugin(exported: unknown): exported is ConverterPlugin {
  const { create, options } = (exported ?? {}) as Partial<ConverterPlugin>;
  return typeof create === 'function' && options !== undefined;
}

function instantiate(
  name: string,
  factory: ValueConverterFactory,
  options: Record<string, string>,
): ValueConverter {
  try {
    const made = factory(options) as Partial<ValueConverter> | undefined;
    if (typeof made?.convert === 'function') return made as ValueConverter;
    throw new Error('its default export must return an object with a `convert` function');
  } catch (cause) {
    const problem = `The converter ${name} did not start: ${messageOf(cause)}`;
    throw new FatalError(problem, undefined, { cause });
  }
}

function adapt(name: string, converter: ValueConverter): Converter {
  return {
    format: converter.format ?? BINARY_FORMAT,
    encoderFor: (topic, schema) => (value, out) => {
      const plain = toPlain(schema, value);
      let result: unknown;
      try {
        result = converter.convert(topic, schema, plain);
      } catch (cause) {
        throw new Error(`the converter ${name} failed: ${messageOf(cause)}`, { cause });
      }
      if (typeof result === 'string') out.text(result);
      else if (result instanceof Uint8Array) out.bytes(result);
      // Taking a forgotten `return` for null would turn rows into tombstones.
      else if (result !== null) {
        const kind = result instanceof Promise ? 'a promise' : typeof result;
        throw new Error(`the converter ${name} must return bytes, text or null, not ${kind}.`);
      }
      return result !== null;
    },
  };
}
