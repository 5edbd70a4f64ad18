import { sinkLoaders } from '../../../sinks/index.js';
import { integer, listOf, text } from '../../config/option-types.js';
import { defineOptions, type OptionGroup } from '../../config/option.js';
import type { Settings } from '../../config/settings.js';
import type { Destinations } from '../../engine/delivery/distributor.js';
import { LETTER_FORMAT } from '../../engine/dead-letters/letter.js';
import { type DeliveryOptions, deliveryOptions } from '../../engine/options.js';
import type { ReadBack } from '../../engine/read-back.js';
import type { NamedSink, SinkContext, SinkPlugin } from '../../engine/sink.js';
import { FatalError, messageOf, reasonOf } from '../../errors.js';
import { loadUserSink } from './user-sink.js';

export const sinkOptions = defineOptions({
  title: 'Sink',
  prefix: 'debezium.sink.',
  options: {
    types: {
      key: 'type',
      type: {
        ...listOf(text),
        expected: `${Object.keys(sinkLoaders).join(', ')} or a module; or several, with commas`,
      },
      required: true,
      doc: 'Where records go. Each sink that is named gets every record.',
    },
  },
});

export const deadLetterOptions = defineOptions({
  title: 'Dead letters',
  prefix: 'tailrace.dead.letter.',
  options: {
    type: {
      key: 'type',
      type: { ...text, expected: 'file, a sink or a module' },
      doc: "Where records that can never be delivered go, in place of stopping capture; a sink's own keys go under `tailrace.dead.letter.<type>.`.",
    },
    topic: {
      key: 'topic',
      type: text,
      doc: 'The topic of the letters; `<topic.prefix>.tailrace.dead-letters` by default.',
    },
    longestRun: {
      key: 'max.consecutive',
      type: integer(1),
      default: '100',
      doc: "Capture stops when more than this many of a table's records fail in a row.",
    },
  },
});

export const deadLetterLoaders: typeof sinkLoaders = {
  file: () => import('../../engine/dead-letters/letter-file.js'),
};

/** Those of Debezium Server, whose keys may be left in a file that has moved to another sink. */
const DEBEZIUM_SINKS =
  'eventhubs fluss http iceberg infinispan instructlab jdbc kafka kinesis milvus nats-jetstream nats-streaming pravega pubsub pubsublite pulsar qdrant rabbitmq rabbitmqstream redis rocketmq sns sqs'.split(
    ' ',
  );

export interface ConfiguredSink extends NamedSink {
  /** Of its keys. */
  readonly prefix: string;
  readonly readBack?: (() => Promise<ReadBack>) | undefined;
}

export interface ConfiguredDestinations extends Destinations {
  /** The sinks, and the dead-letter destination. */
  readonly connections: readonly ConfiguredSink[];
}

/** Reads the options now; call the result once they are known to be valid. */
export async function configureDestinations(
  settings: Settings,
): Promise<(context: SinkContext, pipeline: string) => ConfiguredDestinations> {
  const delivery = settings.read(deliveryOptions);
  const createSinks = await configureSinks(settings, delivery);
  const { type, topic, longestRun } = settings.read(deadLetterOptions);
  const { prefix } = deadLetterOptions;
  const loaders = { ...deadLetterLoaders, ...sinkLoaders };
  const letters = type && (await load(settings, `${prefix}type`, type, loaders));
  // It inherits nothing: a sink's URL would mix letters with records, and its secrets are its own.
  const createLetterSink =
    letters &&
    configure(settings, letters, `${prefix}${letters.isBuiltIn ? letters.name : 'module'}.`);

  return (context, pipeline) => {
    const sinks = createSinks.map((create) => create(context));
    if (!createLetterSink) return { sinks, delivery, connections: sinks };
    const formats = { key: LETTER_FORMAT, value: LETTER_FORMAT, header: LETTER_FORMAT };
    const letterSink = createLetterSink({ ...context, formats, takesDeadLetters: true });
    const deadLetters = {
      ...letterSink,
      topic: topic ?? `${pipeline}.tailrace.dead-letters`,
      longestRun,
      redact: settings.redact,
    };
    const connections = [...sinks, { ...letterSink, name: `${letterSink.name} dead-letter` }];
    return { sinks, deadLetters, delivery, connections };
  };
}

export async function openSink({ name, sink, prefix }: ConfiguredSink): Promise<void> {
  try {
    await sink.open();
  } catch (error) {
    if (error instanceof FatalError) throw error;
    throw new FatalError(
      `Cannot open the ${name} sink: ${reasonOf(error)}.`,
      `Check that it is running, and the ${prefix}* properties.`,
    );
  }
}

type CreateSink = (context: SinkContext) => ConfiguredSink;

async function configureSinks(
  settings: Settings,
  { guarantee }: DeliveryOptions,
): Promise<CreateSink[]> {
  const key = `${sinkOptions.prefix}type`;
  const types: readonly string[] | undefined = settings.read(sinkOptions).types;
  if (types?.length === 0) settings.report(`${key} names no sink.`);
  const chosen = new Map<string, LoadedPlugin>();
  for (const type of types ?? []) {
    const loaded = await load(settings, key, type, sinkLoaders);
    if (!loaded) continue;
    if (chosen.has(loaded.name)) settings.report(`${key} names ${loaded.name} twice.`);
    chosen.set(loaded.name, loaded);
    if (guarantee === 'exactly-once' && loaded.name !== 'kafka') {
      settings.report(
        `tailrace.delivery=exactly-once needs Kafka as the only sink, and ${key} names ${loaded.name}. Remove it, and let consumers drop repeats by the id that tailrace.delivery.id.header sends.`,
      );
    }
  }
  const prefixes = [...chosen.values()].map(({ plugin }) => plugin.options.prefix);
  for (const other of [...Object.keys(sinkLoaders), ...DEBEZIUM_SINKS]) {
    const prefix = `${sinkOptions.prefix}${other}.`;
    if (!chosen.has(other) && !prefixes.includes(prefix)) settings.ignore(prefix);
  }
  return [...chosen.values()].map((loaded) => configure(settings, loaded));
}

interface LoadedPlugin {
  readonly name: string;
  readonly plugin: SinkPlugin;
  readonly isBuiltIn: boolean;
}

async function load(
  settings: Settings,
  key: string,
  type: string,
  loaders: typeof sinkLoaders,
): Promise<LoadedPlugin | undefined> {
  const name = type.toLowerCase();
  if (Object.hasOwn(loaders, name)) {
    return { name, plugin: (await loaders[name]!()).default, isBuiltIn: true };
  }
  try {
    if (DEBEZIUM_SINKS.includes(name)) throw new Error(`Tailrace has no ${name} sink`);
    return { name: type, plugin: await loadUserSink(type), isBuiltIn: false };
  } catch (error) {
    const isPath = /^[./]/.test(type);
    const choices = ` must be ${Object.keys(loaders).join(', ')} or a module of your own`;
    settings.report(`${key}${isPath ? '' : choices}: ${messageOf(error)}.`);
    // Which keys it has is not known.
    settings.ignore(key.replace(/type$/, ''));
    return undefined;
  }
}

function configure(
  settings: Settings,
  { name, plugin }: LoadedPlugin,
  prefix = plugin.options.prefix,
): CreateSink {
  const { options } = plugin;
  const asMounted = (problem: string): string => problem.replaceAll(options.prefix, prefix);
  const group: OptionGroup = {
    ...options,
    check: (all) => options.check?.(all).map(asMounted) ?? [],
  };
  const values = settings.read(group, prefix);
  const readBack = plugin.readBack?.bind(plugin, values);
  return (context) => ({ name, prefix, sink: plugin.create(values, context), readBack });
}
