import type { OptionGroup, Options, Values } from '../config/option.js';
import type { Settings } from '../config/settings.js';
import type { Converter, ConverterContext, RecordPart } from './converter.js';

export const FORMAT_PREFIX = 'debezium.format.';

/** Call it once the options are known to be valid. */
export type CreateConverter = (context: ConverterContext) => Converter;

/** What each format's module exports: it reads the options, and does no I/O but loading code. */
export type ConfigureFormat = (
  settings: FormatSettings,
) => CreateConverter | Promise<CreateConverter>;

/** The settings as one part's converter sees them: its own keys first, then the shared ones. */
export class FormatSettings {
  private readonly prefixes: readonly string[];

  constructor(
    private readonly settings: Settings,
    readonly part: RecordPart,
    private readonly infix = '',
  ) {
    // Debezium Server hands the last two to its engine as they are, and many files rely on that.
    this.prefixes = [
      `${FORMAT_PREFIX}${part}.`,
      FORMAT_PREFIX,
      `debezium.source.${part}.converter.`,
      'debezium.source.converter.',
    ].map((prefix) => prefix + infix);
  }

  read<O extends Options>(group: OptionGroup<O>): Values<O> {
    return this.settings.read(group, ...this.prefixes);
  }

  /** The part's own keys that no group has read. */
  readRest(): Record<string, string> {
    return this.settings.readRest(this.prefixes[0]!);
  }

  /** Lets the keys of these groups stand, whether or not they are read. */
  accept(groups: readonly OptionGroup[]): void {
    const ignored = groups.flatMap((group) => [
      ...Object.values(group.options).flatMap(({ key, aliases = [] }) => [key, ...aliases]),
      ...(group.ignored ?? []),
    ]);
    this.read({ title: '', prefix: FORMAT_PREFIX, options: {}, ignored });
  }

  /** For a converter inside this one. */
  under(infix: string): FormatSettings {
    return new FormatSettings(this.settings, this.part, this.infix + infix);
  }

  /** In full, for a message. */
  keyOf(key: string): string {
    return this.prefixes[0]! + key;
  }

  report(problem: string): void {
    this.settings.report(problem);
  }
}
