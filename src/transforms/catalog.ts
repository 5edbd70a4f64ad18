// The built-in transforms by class. Each is loaded only if it is named.
import { closest } from 'fastest-levenshtein';
import type { PartPlugin } from './common/options.js';
import { KEY, type Part, VALUE } from './common/records.js';

type Loaders = Readonly<Record<string, () => Promise<{ default: PartPlugin }>>>;

const DEBEZIUM = 'io.debezium.transforms.';
const KAFKA = 'org.apache.kafka.connect.transforms.';

export const SCRIPT_FILTER = `${DEBEZIUM}Filter`;
export const PREDICATE_FILTER = `${KAFKA}Filter`;

const debezium: Loaders = {
  ExtractNewRecordState: () => import('./debezium/extract-new-record-state.js'),
  ByLogicalTableRouter: () => import('./debezium/by-logical-table-router.js'),
  'outbox.EventRouter': () => import('./debezium/event-router.js'),
  'partitions.PartitionRouting': () => import('./debezium/partition-routing.js'),
  TimezoneConverter: () => import('./debezium/timezone-converter.js'),
  ExtractChangedRecordState: () => import('./debezium/extract-changed-record-state.js'),
  HeaderToValue: () => import('./debezium/header-to-value.js'),
  Filter: () => import('./debezium/filter.js'),
  ContentBasedRouter: () => import('./debezium/content-based-router.js'),
};

const kafka: Loaders = {
  RegexRouter: () => import('./kafka/regex-router.js'),
  ValueToKey: () => import('./kafka/value-to-key.js'),
  InsertHeader: () => import('./kafka/insert-header.js'),
  DropHeaders: () => import('./kafka/drop-headers.js'),
  Filter: () => import('./kafka/filter.js'),
};

const kafkaByPart: Loaders = {
  ReplaceField: () => import('./kafka/replace-field.js'),
  MaskField: () => import('./kafka/mask-field.js'),
  InsertField: () => import('./kafka/insert-field.js'),
  ExtractField: () => import('./kafka/extract-field.js'),
  Cast: () => import('./kafka/cast.js'),
  Flatten: () => import('./kafka/flatten.js'),
  HeaderFrom: () => import('./kafka/header-from.js'),
  TimestampConverter: () => import('./kafka/timestamp-converter.js'),
};

interface BuiltIn {
  readonly className: string;
  readonly shortName: string;
  readonly part: Part;
  load(): Promise<{ default: PartPlugin }>;
}

function shortNameOf(className: string): string {
  return className.slice(className.lastIndexOf('.') + 1);
}

function entries(loaders: Loaders, start: string, end = '', part = VALUE): BuiltIn[] {
  return Object.entries(loaders).map(([name, load]) => {
    const className = start + name + end;
    return { className, shortName: shortNameOf(className), part, load };
  });
}

export const builtIns: readonly BuiltIn[] = [
  ...entries(debezium, DEBEZIUM),
  ...entries(kafka, KAFKA),
  ...entries(kafkaByPart, KAFKA, '$Value'),
  ...entries(kafkaByPart, KAFKA, '$Key', KEY),
];

/** Undefined if the type is the user's module. Throws if it is a Java class that is not here. */
export function findBuiltIn(type: string): BuiltIn | undefined {
  const found = builtIns.find(
    ({ className, shortName }) => type === className || type === shortName,
  );
  if (found || /[/@]|\.[cm]?js$/.test(type) || !/^[A-Z]/.test(shortNameOf(type))) return found;
  const name = shortNameOf(type);
  if (name in kafkaByPart) throw new Error(`${type} must be followed by $Key or $Value`);
  const nearest = closest(
    name,
    builtIns.map(({ shortName }) => shortName),
  );
  throw new Error(
    `${type} is not built in, and Java classes cannot be loaded. The nearest is ${nearest}; ` +
      'for one of your own, give the path of a JavaScript module',
  );
}
