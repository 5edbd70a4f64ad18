import { resolve } from 'node:path';
import type { OptionGroup } from '../../config/option.js';
import type { Settings } from '../../config/settings.js';
import type { RunChannel } from './channel.js';
import { signalOptions } from './options.js';
import { scheduleOptions } from './schedule-options.js';
import { Signals, type SignalsContext, type StartSchedule } from './signals.js';

export type { Signals };

export const signalOptionGroups: readonly OptionGroup[] = [signalOptions, scheduleOptions];

/** Reads the options now; call the result once they are known to be valid. */
export async function configureSignals(
  settings: Settings,
): Promise<(context: SignalsContext) => Signals> {
  const options = settings.read(signalOptions);
  const schedules = await configureSchedules(settings);
  const client = options.channels?.includes('kafka')
    ? (await import('./kafka-options.js')).readConsumerOptions(settings)
    : undefined;
  if (!client) settings.ignore(`${signalOptions.prefix}consumer.`);

  return (context) => {
    const { prefix, pipeline } = context;
    const channels: RunChannel[] = [];
    if (options.channels.includes('file')) {
      channels.push(async (shared, onLook) => {
        const { FileChannel } = await import('./file-channel.js');
        await new FileChannel(resolve(options.file), shared).run(onLook);
      });
    }
    if (client) {
      const topic = options.kafkaTopic ?? `${prefix}-signal`;
      const group = client.group ?? options.kafkaGroup;
      channels.push(async (shared, onLook) => {
        const { KafkaChannel } = await import('./kafka-channel.js');
        await new KafkaChannel({ client, topic, group, prefix, pipeline }, shared).run(onLook);
      });
    }
    return new Signals(channels, schedules, options.pollIntervalMs, context);
  };
}

async function configureSchedules(settings: Settings): Promise<StartSchedule[]> {
  const values = settings.read(scheduleOptions);
  if (Object.values(values).every((family) => family.length === 0)) return [];
  const { gatherSchedules, startSchedule } = await import('./schedules.js');
  return gatherSchedules(values, settings).map((schedule) => startSchedule.bind(null, schedule));
}
