import type { Settings } from '../config/settings.js';
import { importUserModule } from '../config/user-module.js';
import { FatalError, messageOf } from '../errors.js';
import type { PluginContext } from '../plugin.js';
import type { ChangeRecord } from '../record/change-record.js';
import { plainKey, plainValue, withHeader, withKey, withValue } from './plain.js';
import { describeForeign } from './common/foreign-error.js';
import { dropStored, KEY_HEADERS, withSecretKey } from './common/privacy.js';
import { withoutHeaders } from './common/records.js';
import type { Transform, Transformed, TransformPlugin } from './transform.js';

const helpers = { plainKey, plainValue, withKey, withValue, withHeader, FatalError };

/** Has the helpers too, so that a module that is one mounted file need import nothing. */
export type TransformContext = PluginContext & typeof helpers;

export type TransformFactory = (
  options: Readonly<Record<string, string>>,
  context: TransformContext,
) => Transform;

/** Its default export is a TransformFactory, or a plugin that declares its options. */
export async function configureUserTransform(
  settings: Settings,
  specifier: string,
  prefix: string,
): Promise<(context: PluginContext) => Transform> {
  const exported = await importUserModule(specifier);
  let create: (context: TransformContext) => Transform;
  if (typeof exported === 'function') {
    const options = settings.readRest(prefix);
    create = (context) => (exported as TransformFactory)(options, context);
  } else if (isPlugin(exported)) {
    const values = settings.read(exported.options, prefix);
    create = (context) => exported.create(values, context);
  } else {
    throw new Error(`the default export of ${specifier} must be a function that returns { apply }`);
  }
  return (context) => {
    try {
      const transform = create({ ...context, ...helpers });
      if (typeof transform?.apply === 'function') return guarded(transform);
      throw new Error('it must return an object with an apply method.');
    } catch (cause) {
      throw new FatalError(`Cannot start the transform ${specifier}: ${messageOf(cause)}`);
    }
  };
}

function isPlugin(exported: unknown): exported is TransformPlugin {
  const { create, options } = (exported ?? {}) as Partial<TransformPlugin>;
  return typeof create === 'function' && options?.options !== undefined;
}

function guarded(transform: Transform): Transform {
  const fail = (error: unknown): never => {
    throw new Error(describeForeign(error));
  };
  return {
    hidesKeys: transform.hidesKeys,
    apply(record) {
      try {
        const result = transform.apply(record);
        if (typeof (result as Promise<Transformed> | null)?.then !== 'function') {
          return checked(result as Transformed, record);
        }
        return Promise.resolve(result)
          .then((settled) => checked(settled, record))
          .catch(fail);
      } catch (error) {
        return fail(error);
      }
    },
  };
}

function checked(result: Transformed, input: ChangeRecord): Transformed {
  if (result === null) return null;
  if (!Array.isArray(result)) return checkedRecord(result as ChangeRecord, input);
  return result.map((record: ChangeRecord) => checkedRecord(record, input));
}

function checkedRecord(record: ChangeRecord | undefined, input: ChangeRecord): ChangeRecord {
  // A forgotten `return` must not lose a record.
  if (!record?.origin || !record.id || !Array.isArray(record.headers) || !record.topic) {
    throw new FatalError('apply must return a record, an array of records, or null to drop it.');
  }
  const isTyped = (schema: { type: string } | null, value: unknown): boolean =>
    value === null ||
    (schema?.type === 'struct' ? (value as { schema?: unknown })?.schema === schema : !!schema);
  if (!isTyped(record.keySchema, record.key) || !isTyped(record.valueSchema, record.value)) {
    throw new FatalError('a key or value does not match its schema. Use withKey and withValue.');
  }
  // What the module changed, it may have changed in order to hide it.
  const isIntact =
    record.value !== null && record.value === input.value && record.key === input.key;
  const cleared = isIntact ? record : dropStored(record);
  return record.key === input.key ? cleared : withSecretKey(withoutHeaders(cleared, KEY_HEADERS));
}
