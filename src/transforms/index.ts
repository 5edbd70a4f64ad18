import type { OptionGroup, Options, Values } from '../config/option.js';
import type { Settings } from '../config/settings.js';
import { messageOf } from '../errors.js';
import type { PluginContext } from '../plugin.js';
import { builtIns, findBuiltIn, PREDICATE_FILTER, SCRIPT_FILTER } from './catalog.js';
import { Chain, type Step } from './chain.js';
import { chainOptions, predicateOptions, stepOptions } from './options.js';
import { type Predicate, PREDICATE_PACKAGE, predicates } from './predicates.js';
import type { Transform } from './transform.js';
import { acceptUnlisted } from './unlisted.js';

const TRANSFORMS = 'debezium.transforms';
const PREDICATES = 'debezium.predicates';

type Create<T> = (context: PluginContext) => T;

/** Reads the options now; call the result once they are known to be valid. */
export async function configureTransforms(
  settings: Settings,
): Promise<Create<Transform | undefined>> {
  const { transforms: aliases = [], predicates: tests = [] } = settings.read(chainOptions);
  const selectors = new Map(tests.map((alias) => [alias, configurePredicate(settings, alias)]));
  const steps: Create<Step>[] = [];
  for (const alias of aliases) {
    const prefix = `${TRANSFORMS}.${alias}.`;
    try {
      const step = await configureStep(settings, alias, prefix, selectors);
      if (step) steps.push(step);
    } catch (error) {
      settings.report(`${prefix}type: ${messageOf(error)}.`);
      settings.ignore(prefix);
    }
  }
  acceptUnlisted(settings, PREDICATES, tests);
  const unlisted = acceptUnlisted(settings, TRANSFORMS, aliases);

  return (context) => {
    for (const alias of unlisted) {
      context.log.warn(`${TRANSFORMS}.${alias}.* has no effect: ${TRANSFORMS} does not name it.`);
    }
    return steps.length === 0 ? undefined : new Chain(steps.map((create) => create(context)));
  };
}

/** Every group of options, in the order of the reference. */
export async function transformOptionGroups(): Promise<OptionGroup[]> {
  const plugins = await Promise.all(builtIns.map(async (entry) => (await entry.load()).default));
  const groups = [
    chainOptions,
    stepOptions,
    ...new Set(plugins.map(({ options }) => options)),
    predicateOptions,
    ...Object.values(predicates).map(({ options }) => options),
  ];
  return groups.filter(({ options }) => Object.keys(options).length > 0);
}

async function configureStep(
  settings: Settings,
  alias: string,
  prefix: string,
  selectors: ReadonlyMap<string, Create<Predicate> | undefined>,
): Promise<Create<Step> | undefined> {
  const { type, predicate, negate } = settings.read(stepOptions, prefix);
  if (predicate !== undefined && !selectors.has(predicate)) {
    settings.report(`${prefix}predicate is ${predicate}, which ${PREDICATES} does not name.`);
  }
  if (negate && predicate === undefined) settings.report(`${prefix}negate needs a predicate.`);
  if (type === undefined) {
    settings.ignore(prefix);
    return undefined;
  }

  // Both packages have a Filter, and only one takes a condition.
  const filter = settings.unreadKeys(prefix).length > 0 ? SCRIPT_FILTER : PREDICATE_FILTER;
  const builtIn = findBuiltIn(type === 'Filter' ? filter : type);
  if (builtIn?.className === PREDICATE_FILTER && predicate === undefined) {
    throw new Error('without a predicate or a condition, this Filter would drop every record');
  }
  let create: Create<Transform>;
  if (builtIn) {
    const plugin = (await builtIn.load()).default;
    const values = readAs(settings, plugin.options, prefix);
    create = (context) => plugin.create(values, { ...context, part: builtIn.part });
  } else {
    const { configureUserTransform } = await import('./user-transform.js');
    create = await configureUserTransform(settings, type, prefix);
  }
  return (context) => {
    const test = predicate === undefined ? undefined : selectors.get(predicate)!(context);
    return {
      label: `${alias} (${builtIn?.shortName ?? type})`,
      transform: create(context),
      selects: test && negate ? (record) => !test(record) : test,
    };
  };
}

function configurePredicate(settings: Settings, alias: string): Create<Predicate> | undefined {
  const prefix = `${PREDICATES}.${alias}.`;
  const { type } = settings.read(predicateOptions, prefix);
  const name = type?.replace(PREDICATE_PACKAGE, '');
  if (!Object.hasOwn(predicates, name ?? '')) {
    if (type)
      settings.report(`${prefix}type must be one of ${Object.keys(predicates).join(', ')}.`);
    settings.ignore(prefix);
    return undefined;
  }
  const plugin = predicates[name]!;
  const values = settings.read(plugin.options, prefix);
  return (context) => plugin.create(values, context);
}

/** A group's own checks do not know under which name it is used. */
function readAs(settings: Settings, group: OptionGroup, prefix: string): Values<Options> {
  const check = (values: Values<Options>): string[] =>
    (group.check?.(values) ?? []).map((problem) => `${prefix}*: ${problem}`);
  return settings.read({ ...group, check }, prefix);
}
