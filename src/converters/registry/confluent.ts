import type { RecordPart } from '../converter.js';
import { basicAuthorization, RegistryHttp } from './http.js';
import { confluentOptions, type ConfluentOptions } from './options.js';
import { modeOf, subjectName, type Registry, type Subject, type Version } from './registry.js';

const HEADERS = { 'content-type': 'application/vnd.schemaregistry.v1+json' };

export class ConfluentRegistry implements Registry {
  readonly url: string;
  readonly mode: Registry['mode'];
  readonly registerKey = confluentOptions.options.autoRegister.key;
  readonly idBytes = 4;
  private readonly http: RegistryHttp;

  constructor(
    private readonly options: ConfluentOptions,
    private readonly part: RecordPart,
    private readonly schemaType: 'AVRO' | 'PROTOBUF',
  ) {
    const { url, userInfo, credentialsSource, token } = options;
    const basic = credentialsSource === 'URL' ? undefined : userInfo?.trim();
    const authorization = token ? `Bearer ${token}` : basic && basicAuthorization(basic);
    this.http = new RegistryHttp({ ...options, urls: url!, authorization });
    this.url = this.http.publicUrl;
    this.mode = modeOf(options);
  }

  subjectOf(topic: string, record: string | undefined): Subject {
    const { part, options } = this;
    const strategy = part === 'key' ? options.keyStrategy : options.valueStrategy;
    return { name: subjectName(strategy, topic, part, record) };
  }

  register(subject: Subject, schema: string): Promise<number | undefined> {
    return this.post(`${pathOf(subject)}/versions`, schema);
  }

  find(subject: Subject, schema: string): Promise<number | undefined> {
    return this.post(pathOf(subject), schema);
  }

  latest(subject: Subject): Promise<Version | undefined> {
    return this.http.request(`${pathOf(subject)}/versions/latest`);
  }

  /** Those of this kind of schema, newest first. */
  async versions(subject: Subject): Promise<Version[]> {
    const path = `${pathOf(subject)}/versions`;
    const versions: Version[] = [];
    for (const number of (await this.http.request<number[]>(path))?.sort((a, b) => b - a) ?? []) {
      const found = await this.http.request<Version & { schemaType?: string }>(`${path}/${number}`);
      if (found && (found.schemaType ?? 'AVRO') === this.schemaType) versions.push(found);
    }
    return versions;
  }

  private async post(path: string, schema: string): Promise<number | undefined> {
    const { schemaType, options } = this;
    const body = JSON.stringify({ schema, ...(schemaType !== 'AVRO' && { schemaType }) });
    const query = options.normalize ? '?normalize=true' : '';
    return (await this.http.request<Version>(path + query, body, HEADERS))?.id;
  }
}

function pathOf({ name }: Subject): string {
  return `/subjects/${encodeURIComponent(name)}`;
}
