import { sinkLoaders } from '../../../sinks/index.js';
import type { OptionGroup } from '../../config/option.js';
import { formatOptionGroups } from '../../converters/index.js';
import { notificationOptions } from '../../engine/notifications.js';
import { deliveryOptions, engineOptions } from '../../engine/options.js';
import { signalOptionGroups } from '../../engine/signals/index.js';
import { httpOptionGroups } from '../../monitor/http/options.js';
import { loggingOptions } from '../../monitor/logging.js';
import { monitorOptions } from '../../monitor/options.js';
import { mysqlOptionGroups } from '../../source/mysql/index.js';
import { leaseOptions, stateOptions, takeoverOptions } from '../../state/index.js';
import { transformOptionGroups } from '../../transforms/index.js';
import { pipelineNameOptions } from './pipeline-name.js';
import { deadLetterLoaders, deadLetterOptions, sinkOptions } from './sinks.js';

type Loaders = Readonly<Record<string, () => Promise<{ default: { options: OptionGroup } }>>>;

/** Every group of options, in the order of the reference. */
export async function allOptionGroups(): Promise<OptionGroup[]> {
  return [
    ...mysqlOptionGroups,
    ...signalOptionGroups,
    notificationOptions,
    pipelineNameOptions,
    stateOptions,
    leaseOptions,
    takeoverOptions,
    engineOptions,
    ...(await transformOptionGroups()),
    ...formatOptionGroups,
    sinkOptions,
    ...(await groupsOf(sinkLoaders)),
    deliveryOptions,
    deadLetterOptions,
    ...(await groupsOf(deadLetterLoaders)),
    ...httpOptionGroups,
    monitorOptions,
    loggingOptions,
  ];
}

async function groupsOf(loaders: Loaders): Promise<OptionGroup[]> {
  const plugins = await Promise.all(Object.values(loaders).map((load) => load()));
  return plugins
    .map((plugin) => plugin.default.options)
    .filter(({ options }) => Object.keys(options).length > 0);
}
