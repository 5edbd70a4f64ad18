import { boolean, integer, named, oneOf, text, verbatim } from '../../config/option-types.js';
import { defineOptions, type OptionType, type ValuesOf } from '../../config/option.js';
import { FORMAT_PREFIX } from '../format-settings.js';

/** Which of a topic, a part and a record's name make up a subject. */
export type SubjectStrategy = 'topic-part' | 'topic' | 'record' | 'topic-record';

const urls: OptionType<readonly string[]> = {
  expected: 'http or https URLs, separated by commas',
  parse(written) {
    const list = written.split(',').map((url) => url.trim().replace(/\/+$/, ''));
    return list.every((url) => /^https?:\/\//i.test(url) && URL.canParse(url)) ? list : undefined;
  },
};

/** A Java class, with or without its package. */
function className<const T>(values: Readonly<Record<string, T>>): OptionType<T> {
  const type = named(values);
  return { ...type, parse: (written) => type.parse(written.replace(/.*\./, '')) };
}

const confluentStrategy = {
  type: className<SubjectStrategy>({
    TopicNameStrategy: 'topic-part',
    RecordNameStrategy: 'record',
    TopicRecordNameStrategy: 'topic-record',
  }),
  default: 'TopicNameStrategy',
};

function tlsOptions<const Prefix extends string>(prefix: Prefix) {
  const file = (store: string) => ({
    key: `${prefix}${store}store.location` as const,
    type: text,
    doc: `The ${store} store for an https registry: PEM, PKCS12 or JKS.`,
  });
  const password = (of: string, doc: string) =>
    ({ key: `${prefix}${of}.password` as const, type: verbatim, secret: true, doc }) as const;
  return {
    trustStore: file('trust'),
    trustStorePassword: password('truststore', 'Its password.'),
    keyStore: file('key'),
    keyStorePassword: password('keystore', 'Its password.'),
    keyPassword: password('key', 'The password of the key in it, if that has its own.'),
  };
}

export const confluentOptions = defineOptions({
  title: 'Confluent Schema Registry',
  prefix: FORMAT_PREFIX,
  options: {
    url: {
      key: 'schema.registry.url',
      type: urls,
      doc: 'The registry; several are tried in turn.',
    },
    autoRegister: {
      key: 'auto.register.schemas',
      type: boolean,
      default: 'true',
      doc: 'Registers new schemas; otherwise each must be in its subject already.',
    },
    useLatest: {
      key: 'use.latest.version',
      type: boolean,
      default: 'false',
      doc: "Without auto-registration, uses the subject's latest version, if the records fit it.",
    },
    normalize: {
      key: 'normalize.schemas',
      type: boolean,
      default: 'false',
      doc: 'Asks the registry to normalise schemas before comparing them.',
    },
    keyStrategy: {
      ...confluentStrategy,
      key: 'key.subject.name.strategy',
      doc: 'Names the subjects of keys; a package may come before the name.',
    },
    valueStrategy: {
      ...confluentStrategy,
      key: 'value.subject.name.strategy',
      doc: 'Names the subjects of values.',
    },
    userInfo: {
      key: 'basic.auth.user.info',
      aliases: ['schema.registry.basic.auth.user.info'],
      type: verbatim,
      secret: true,
      doc: '`user:password`, which may stand in the URL instead.',
    },
    credentialsSource: {
      key: 'basic.auth.credentials.source',
      aliases: ['schema.registry.basic.auth.credentials.source'],
      type: oneOf('URL', 'USER_INFO'),
      doc: 'Which of those two to use when both are given; by default the key.',
    },
    token: { key: 'bearer.auth.token', type: text, secret: true, doc: 'A bearer token.' },
    tokenSource: {
      key: 'bearer.auth.credentials.source',
      type: oneOf('STATIC_TOKEN'),
      doc: 'Tokens are not fetched from an OAuth server.',
    },
    ...tlsOptions('schema.registry.ssl.'),
    timeoutMs: {
      key: 'http.read.timeout.ms',
      type: integer(1, 2 ** 31 - 1),
      default: '30000',
      doc: 'How long one request to either kind of registry may take before it is tried again.',
    },
  },
  ignored: [
    'max.schemas.per.subject',
    'schemas.cache.config',
    'latest.compatibility.strict',
    'http.connect.timeout.ms',
    'schema.registry.ssl.truststore.type',
    'schema.registry.ssl.keystore.type',
  ],
});

export const apicurioOptions = defineOptions({
  title: 'Apicurio Registry',
  prefix: FORMAT_PREFIX,
  options: {
    url: {
      key: 'apicurio.registry.url',
      type: urls,
      doc: 'Ends in `/apis/registry/v2` or `/apis/registry/v3`; Avro then uses it instead.',
    },
    autoRegister: {
      key: 'apicurio.registry.auto-register',
      type: boolean,
      default: 'false',
      doc: 'Registers new schemas; otherwise each must be in its artifact already.',
    },
    useLatest: {
      key: 'apicurio.registry.find-latest',
      type: boolean,
      default: 'false',
      doc: "Without auto-registration, uses the artifact's latest version, if the records fit it.",
    },
    group: {
      key: 'apicurio.registry.artifact.group-id',
      type: text,
      doc: 'The group of the artifacts, in place of the one that the strategy gives.',
    },
    strategy: {
      key: 'apicurio.registry.artifact-resolver-strategy',
      type: className<SubjectStrategy>({
        TopicIdStrategy: 'topic-part',
        SimpleTopicIdStrategy: 'topic',
        RecordIdStrategy: 'record',
        TopicRecordIdStrategy: 'topic-record',
      }),
      default: 'TopicIdStrategy',
      doc: 'Names the artifacts; a package may come before the name.',
    },
    idKind: {
      key: 'apicurio.registry.use-id',
      type: oneOf('globalId', 'contentId'),
      doc: 'The id in each message: by default `globalId` with v2 and `contentId` with v3.',
    },
    idBytes: {
      key: 'apicurio.registry.id-handler',
      type: className({
        DefaultIdHandler: 8,
        Legacy8ByteIdHandler: 8,
        Default4ByteIdHandler: 4,
        Legacy4ByteIdHandler: 4,
      }),
      doc: 'The size of that id: by default 8 bytes with v2 and 4 with v3.',
    },
    asConfluent: {
      key: 'apicurio.registry.as-confluent',
      type: boolean,
      default: 'false',
      doc: 'Makes it 4 bytes.',
    },
    inHeaders: {
      key: 'apicurio.registry.headers.enabled',
      type: oneOf('false'),
      doc: "The id is always in the message, where Apicurio's deserialisers look for it too.",
    },
    user: {
      key: 'apicurio.auth.username',
      aliases: ['apicurio.registry.auth.username'],
      type: text,
      doc: 'For basic authentication.',
    },
    password: {
      key: 'apicurio.auth.password',
      aliases: ['apicurio.registry.auth.password'],
      type: verbatim,
      secret: true,
      doc: 'Its password.',
    },
    ...tlsOptions('apicurio.registry.request.ssl.'),
  },
  ignored: [
    'apicurio.registry.auto-register.if-exists',
    'apicurio.registry.check-period-ms',
    'apicurio.registry.retry-count',
    'apicurio.registry.retry-backoff-ms',
    'apicurio.registry.request.ssl.truststore.type',
    'apicurio.registry.request.ssl.keystore.type',
  ],
  check: ({ url }) =>
    url?.some((one) => !/\/v[23]$/.test(one))
      ? ['apicurio.registry.url must end in /apis/registry/v2 or /apis/registry/v3.']
      : [],
});

export type ConfluentOptions = ValuesOf<typeof confluentOptions>;
export type ApicurioOptions = ValuesOf<typeof apicurioOptions>;
export type TlsOptions = Pick<ConfluentOptions, keyof ReturnType<typeof tlsOptions>>;
