import { JetStreamApiCodes, JetStreamApiError, type JetStreamManager } from '@nats-io/jetstream';
import { FatalError } from '../../src/index.js';
import { type JetStreamOptions, PREFIX } from './options.js';

/** Debezium's default. Servers refuse it, as it would take JetStream's own requests too. */
const ANY_THREE_TOKENS = '*.*.*';

/** Knows which subjects a stream takes, and extends our own stream to those that none does. */
export class Streams {
  private readonly taken = new Set<string>();

  constructor(
    private readonly manager: JetStreamManager,
    private readonly options: JetStreamOptions,
  ) {}

  async takes(subject: string): Promise<boolean> {
    const isTaken = (await this.manager.streams.names(subject).next()).length > 0;
    if (isTaken) this.taken.add(subject);
    else this.taken.delete(subject);
    return isTaken;
  }

  async cover(subjects: Iterable<string>): Promise<void> {
    const unknown = [...subjects].filter((subject) => !this.taken.has(subject));
    try {
      let missing = await this.untaken(unknown);
      if (missing.length === 0) return;
      const { streamName: name, storage, subjects: given = [] } = this.options;
      let config = await this.configOf(name);
      if (!config) {
        const first = given.filter((subject) => subject !== ANY_THREE_TOKENS);
        const settings = { name, storage, subjects: first.length > 0 ? first : missing };
        ({ config } = await this.manager.streams.add(settings));
        missing = await this.untaken(missing);
      }
      if (missing.length === 0) return;
      await this.manager.streams.update(name, { subjects: [...config.subjects, ...missing] });
    } catch (error) {
      throw explain(error, this.options.streamName);
    }
  }

  private async untaken(subjects: readonly string[]): Promise<string[]> {
    const missing: string[] = [];
    for (const subject of subjects) if (!(await this.takes(subject))) missing.push(subject);
    return missing;
  }

  private async configOf(name: string) {
    try {
      return (await this.manager.streams.info(name)).config;
    } catch (error) {
      if (!(error instanceof JetStreamApiError)) throw error;
      if (error.code === JetStreamApiCodes.StreamNotFound) return undefined;
      throw error;
    }
  }
}

const UNAVAILABLE = 503;

function explain(error: unknown, name: string): unknown {
  if (!(error instanceof JetStreamApiError) || error.status === UNAVAILABLE) return error;
  return new FatalError(
    `Cannot create or extend the stream ${name}: ${error.message}.`,
    `Check ${PREFIX}subjects and storage, or set the stream up yourself.`,
  );
}
