import { importUserModule } from '../../config/user-module.js';
import type { Sink, SinkPlugin } from '../../engine/sink.js';
import { FatalError, messageOf } from '../../errors.js';

const METHODS = ['open', 'send', 'close'] as const;

/** The user's sink, checked, since no compiler may have seen it. Throws an Error that says why not. */
export async function loadUserSink(specifier: string): Promise<SinkPlugin> {
  const plugin = (await importUserModule(specifier)) as Partial<SinkPlugin> | undefined;
  const { options, create } = plugin ?? {};
  if (typeof create !== 'function' || !options?.prefix || !options.options) {
    throw new Error(`the default export of ${specifier} is not defineSink({ options, create })`);
  }
  return {
    options: { ...options, hidesValues: true },
    readBack: plugin?.readBack?.bind(plugin),
    create(values, context) {
      try {
        return guard(specifier, create.call(plugin, values, context));
      } catch (cause) {
        const problem = `Cannot create the ${specifier} sink: ${messageOf(cause)}`;
        throw new FatalError(problem, undefined, { cause });
      }
    },
  };
}

function guard(name: string, sink: Sink): Sink {
  if (METHODS.some((method) => typeof sink?.[method] !== 'function')) {
    throw new Error('`create` must return an object with open, send and close.');
  }
  if (typeof sink.limits?.deliveryTimeoutMs !== 'number') {
    throw new Error('it must declare limits.deliveryTimeoutMs.');
  }
  return {
    get limits() {
      return sink.limits;
    },
    wants: sink.wants,
    skips: sink.skips?.bind(sink),
    open: () => withOurErrors(() => sink.open()),
    close: async () => sink.close(),
    async send(messages, signal) {
      const failures = await withOurErrors(() => sink.send(messages, signal));
      // Taking silence for success would move the position past records that were never awaited.
      if (Array.isArray(failures)) return failures;
      throw new FatalError(
        `The ${name} sink did not say whether it delivered its records.`,
        'Its `send` must resolve to a list of failures, which is empty once all are stored.',
      );
    },
  };
}

/** The module may have its own copy of this package, and so another FatalError class. */
async function withOurErrors<T>(call: () => Promise<T>): Promise<T> {
  try {
    return await call();
  } catch (cause) {
    const { problem, remedy } = (cause ?? {}) as Partial<FatalError>;
    throw typeof problem === 'string' ? new FatalError(problem, remedy, { cause }) : cause;
  }
}
