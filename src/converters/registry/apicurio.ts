import type { RecordPart } from '../converter.js';
import { basicAuthorization, RegistryHttp } from './http.js';
import { apicurioOptions, type ApicurioOptions } from './options.js';
import { modeOf, subjectName, type Registry, type Subject, type Version } from './registry.js';

type Ids = Readonly<Record<'globalId' | 'contentId', number>>;

const DEFAULT_GROUP = 'default';

/** Avro artifacts, through version 2 or 3 of Apicurio's own API. */
export class ApicurioRegistry implements Registry {
  readonly url: string;
  readonly mode: Registry['mode'];
  readonly registerKey = apicurioOptions.options.autoRegister.key;
  readonly idBytes: number;
  private readonly http: RegistryHttp;
  private readonly isV2: boolean;
  private readonly idKind: keyof Ids;

  constructor(
    private readonly options: ApicurioOptions,
    private readonly part: RecordPart,
    timeoutMs: number,
  ) {
    const { url, user, password = '', idKind, idBytes, asConfluent } = options;
    const authorization = user && basicAuthorization(`${user}:${password}`);
    this.http = new RegistryHttp({ ...options, urls: url!, authorization, timeoutMs });
    this.url = this.http.publicUrl;
    this.mode = modeOf(options);
    this.isV2 = this.url.endsWith('v2');
    this.idKind = idKind ?? (this.isV2 ? 'globalId' : 'contentId');
    this.idBytes = asConfluent ? 4 : (idBytes ?? (this.isV2 ? 8 : 4));
  }

  subjectOf(topic: string, record: string | undefined): Subject {
    const { strategy, group } = this.options;
    // The record strategies make a group of the namespace.
    const [, namespace, simpleName] = /^(?:(.*)\.)?(.*)$/.exec(record ?? '')!;
    const name = subjectName(strategy, topic, this.part, record && simpleName);
    return { name, group: group ?? (strategy.endsWith('record') ? namespace : undefined) };
  }

  async register(subject: Subject, schema: string): Promise<number | undefined> {
    const path = artifactsOf(subject);
    if (this.isV2) {
      const headers = { 'x-registry-artifactid': subject.name, 'x-registry-artifacttype': 'AVRO' };
      return this.idIn(
        await this.http.request(`${path}?ifExists=RETURN_OR_UPDATE`, schema, headers),
      );
    }
    const firstVersion = { content: { content: schema, contentType: 'application/json' } };
    const body = JSON.stringify({ artifactId: subject.name, artifactType: 'AVRO', firstVersion });
    const created = await this.http.request<{ version: Ids }>(
      `${path}?ifExists=FIND_OR_CREATE_VERSION`,
      body,
    );
    return this.idIn(created?.version);
  }

  async find(subject: Subject, schema: string): Promise<number | undefined> {
    if (this.isV2) {
      return this.idIn(await this.http.request(`${pathOf(subject)}/meta?canonical=true`, schema));
    }
    const query = new URLSearchParams({
      groupId: subject.group ?? DEFAULT_GROUP,
      artifactId: subject.name,
      artifactType: 'AVRO',
      canonical: 'true',
    });
    const path = `/search/versions?${query.toString()}`;
    return this.idIn((await this.http.request<{ versions: Ids[] }>(path, schema))?.versions[0]);
  }

  async latest(subject: Subject): Promise<Version | undefined> {
    const version = this.isV2 ? 'meta' : 'versions/branch=latest';
    const ids = await this.http.request<Ids>(`${pathOf(subject)}/${version}`);
    const schema = ids && (await this.http.requestText(`/ids/globalIds/${ids.globalId}`));
    return ids && schema ? { id: ids[this.idKind], schema } : undefined;
  }

  private idIn(ids: Ids | undefined): number | undefined {
    return ids?.[this.idKind];
  }
}

function artifactsOf({ group = DEFAULT_GROUP }: Subject): string {
  return `/groups/${encodeURIComponent(group)}/artifacts`;
}

function pathOf(subject: Subject): string {
  return `${artifactsOf(subject)}/${encodeURIComponent(subject.name)}`;
}
