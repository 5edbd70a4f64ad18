import { replacementProblem } from '../../../config/java-replacement.js';
import { boolean, matching, named, oneOf, text, wholeMatch } from '../../../config/option-types.js';
import { defineOptions, type ValuesOf } from '../../../config/option.js';

const namePart = matching(/^[\w.-]+$/, 'letters, digits, `_`, `.` and `-`');

const adjustment = oneOf('none', 'avro', 'avro_unicode');
const pattern = wholeMatch({ ignoreCase: false });

const STRATEGIES = {
  'io.debezium.schema.DefaultTopicNamingStrategy': {},
  'io.debezium.schema.DefaultUnicodeTopicNamingStrategy': { escapes: true },
  'io.debezium.schema.DefaultRegexTopicNamingStrategy': { routes: true },
  'io.debezium.schema.SchemaTopicNamingStrategy': { omitsDatabase: true },
  'io.debezium.schema.SchemaUnicodeTopicNamingStrategy': { omitsDatabase: true, escapes: true },
  'io.debezium.schema.SchemaRegexTopicNamingStrategy': { omitsDatabase: true, routes: true },
};

export const namingOptions = defineOptions({
  title: 'Names',
  prefix: 'debezium.source.',
  options: {
    prefix: {
      key: 'topic.prefix',
      type: namePart,
      required: true,
      doc: 'Starts every topic name, and identifies the saved state.',
    },
    delimiter: {
      key: 'topic.delimiter',
      type: namePart,
      default: '.',
      doc: 'Joins the parts of a topic name.',
    },
    transactionPart: {
      key: 'topic.transaction',
      type: namePart,
      default: 'transaction',
      doc: 'Follows the prefix in the topic of BEGIN and END records.',
    },
    heartbeatPrefix: {
      key: 'topic.heartbeat.prefix',
      type: namePart,
      default: '__debezium-heartbeat',
      doc: 'Comes before the prefix in the topic of heartbeats.',
    },
    heartbeatName: {
      key: 'topic.heartbeat.name',
      type: namePart,
      doc: 'The whole name of that topic.',
    },
    strategy: {
      key: 'topic.naming.strategy',
      type: {
        ...named<{ escapes?: boolean; routes?: boolean; omitsDatabase?: boolean }>(STRATEGIES),
        expected:
          '`io.debezium.schema.`, Default or Schema, then Unicode, Regex or neither, then TopicNamingStrategy',
      },
      default: 'io.debezium.schema.DefaultTopicNamingStrategy',
      doc: 'Schema leaves the database out, Unicode escapes odd characters, and Regex rewrites the name.',
    },
    route: {
      key: 'topic.regex',
      type: pattern,
      doc: 'The topics that a Regex strategy renames.',
    },
    routeTo: {
      key: 'topic.replacement',
      type: text,
      doc: 'Their new name, with `$1` for a group of the pattern.',
    },
    tagsKeys: {
      key: 'topic.key.enforce.uniqueness',
      type: boolean,
      default: 'true',
      doc: 'Has a Regex strategy add the former topic to every key, which keeps merged tables apart.',
    },
    tagName: {
      key: 'topic.key.field.name',
      type: text,
      default: '__dbz__physicalTableIdentifier',
      doc: 'The name of that field.',
    },
    tagRoute: {
      key: 'topic.key.field.regex',
      type: pattern,
      doc: 'The values of that field to rewrite.',
    },
    tagRouteTo: {
      key: 'topic.key.field.replacement',
      type: text,
      doc: 'What they become.',
    },
    schemaAdjustment: {
      key: 'schema.name.adjustment.mode',
      type: adjustment,
      default: 'none',
      doc: 'Replaces what Avro forbids in the name of a schema with `_`, or with `_uXXXX`.',
    },
    fieldAdjustment: {
      key: 'field.name.adjustment.mode',
      type: adjustment,
      default: 'none',
      doc: 'The same for the names of fields.',
    },
  },
  refused: {
    'sanitize.field.names': 'It is now called field.name.adjustment.mode, with the value avro.',
  },
  check({ strategy, route, routeTo, tagRoute, tagRouteTo }) {
    if (Boolean(strategy.routes) !== Boolean(route)) {
      return [
        'debezium.source.topic.regex and a topic.naming.strategy of io.debezium.schema.DefaultRegexTopicNamingStrategy need each other.',
      ];
    }
    return [
      ...checkRoute('topic.', route, routeTo),
      ...checkRoute('topic.key.field.', tagRoute, tagRouteTo),
    ];
  },
});

export type NamingOptions = ValuesOf<typeof namingOptions>;

function checkRoute(start: string, from: RegExp | undefined, to: string | undefined): string[] {
  if (!from && to === undefined) return [];
  if (!from || to === undefined) {
    return [`debezium.source.${start}regex and ${start}replacement need each other.`];
  }
  const problem = replacementProblem(from, to);
  return problem ? [`In debezium.source.${start}replacement, ${problem}.`] : [];
}
