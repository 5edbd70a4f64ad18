import { type OptionType, types, type Values } from '../../src/index.js';

export const webAddress: OptionType<string> = {
  expected: 'an http:// or https:// URL',
  parse(written) {
    const url = written.trim();
    return /^https?:\/\//i.test(url) && URL.canParse(url) ? url : undefined;
  },
};

/** The keys that every AWS sink has. */
export const awsOptions = {
  region: {
    key: 'region',
    type: types.matching(/^[a-z\d-]+$/, 'a region, such as eu-west-1'),
    required: true,
    doc: "The service's region.",
  },
  endpoint: {
    key: 'endpoint',
    type: webAddress,
    doc: "A private endpoint or an emulator, in place of the region's.",
  },
  profile: {
    key: 'credentials.profile',
    type: types.text,
    doc: "The only source of credentials, in place of the SDK's default chain.",
  },
  retries: {
    key: 'default.retries',
    type: types.integer(0, 50_000),
    default: '5',
    doc: 'Capture stops after an outage of this many times 31 seconds.',
  },
} as const;

export function concurrencyOption(byDefault: number) {
  return {
    key: 'concurrency',
    type: types.integer(1, 1024),
    default: String(byDefault),
    doc: 'Requests under way at once.',
  } as const;
}

export type AwsOptions = Values<typeof awsOptions> & { readonly concurrency: number };

export const ID_TEXT = /^[!-~]{1,128}$/;
export const groupId = types.matching(ID_TEXT, '1 to 128 ASCII characters, without spaces');

/** Those of SQS and SNS. */
export const entryOptions = {
  concurrency: concurrencyOption(16),
  batchSize: {
    key: 'batch.size',
    type: types.integer(1, 10),
    default: '10',
    doc: 'The most messages in a request.',
  },
  deduplicationHeader: {
    key: 'fifo.message.dedup.id.header',
    type: types.text,
    doc: 'The header that holds the de-duplication id; without it, only retries are de-duplicated.',
  },
} as const;

export type EntryOptions = AwsOptions & Values<typeof entryOptions>;
