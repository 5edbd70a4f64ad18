// A stand-in for the parts of Confluent's and Apicurio's APIs that converters and consumers call.
import { once } from 'node:events';
import fs from 'node:fs';
import http, { type IncomingMessage, type RequestListener } from 'node:http';
import https from 'node:https';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import avro from 'avsc';
import { LOOPBACK } from '../support/ports.js';
import { loopbackCertificates } from './certificates.js';

interface StoredVersion {
  /** Of the content: equal schemas share it. */
  id: number;
  globalId: number;
  version: number;
  schema: string;
  schemaType: string;
}

interface SchemaRegistry {
  url: string;
  /** Apicurio's artifacts are under `group/name`. */
  subjects: Map<string, StoredVersion[]>;
  /** While set, every request gets this status, or no answer at all. */
  fault: number | 'stall' | undefined;
  /** Whether a new Avro version must be able to read the one before, as by default it must. */
  checksCompatibility: boolean;
  add(subject: string, schema: string, schemaType?: string): StoredVersion;
  stop(): Promise<void>;
}

class Failure extends Error {
  constructor(
    readonly status: number,
    message = 'Not found',
  ) {
    super(message);
  }
}

function found<T>(value: T | undefined): T {
  if (value === undefined) throw new Failure(404);
  return value;
}

/** Avro schemas are judged by avsc; Protobuf schemas are only stored. */
function assertAcceptable(schema: string, previous: string | undefined): void {
  const parse = (source: string) => avro.Type.forSchema(JSON.parse(source) as avro.Schema);
  let status = 422;
  try {
    const type = parse(schema);
    status = 409;
    if (previous) type.createResolver(parse(previous));
  } catch (error) {
    const verdict = status === 422 ? 'Invalid schema' : 'Incompatible with an earlier schema';
    throw new Failure(status, `${verdict}: ${(error as Error).message}`);
  }
}

class Store {
  readonly subjects = new Map<string, StoredVersion[]>();
  readonly all: StoredVersion[] = [];
  checksCompatibility = true;

  find(subject: string, schema: string): StoredVersion | undefined {
    return this.subjects.get(subject)?.find((version) => version.schema === schema);
  }

  add(subject: string, schema: string, schemaType = 'AVRO'): StoredVersion {
    const known = this.find(subject, schema);
    if (known) return known;
    const versions = this.subjects.get(subject) ?? [];
    const previous = this.checksCompatibility ? versions.at(-1)?.schema : undefined;
    if (schemaType === 'AVRO') assertAcceptable(schema, previous);
    const id = this.all.find((other) => other.schema === schema)?.id ?? this.all.length + 1;
    const globalId = this.all.length + 1001;
    const added = { id, globalId, version: versions.length + 1, schema, schemaType };
    this.all.push(added);
    this.subjects.set(subject, [...versions, added]);
    return added;
  }

  confluent([root, name = '', ...rest]: string[], body: string): unknown {
    if (root === 'schemas') return found(this.all.find(({ id }) => id === Number(rest[0])));
    if (root !== 'subjects') throw new Failure(404);
    if (body !== '') {
      const { schema, schemaType } = JSON.parse(body) as StoredVersion;
      return rest.length > 0 ? this.add(name, schema, schemaType) : found(this.find(name, schema));
    }
    const versions = found(this.subjects.get(name));
    if (rest.length === 1) return versions.map(({ version }) => version);
    return found(versions.at(rest[1] === 'latest' ? -1 : Number(rest[1]) - 1));
  }

  apicurio(
    path: string[],
    query: URLSearchParams,
    request: IncomingMessage,
    body: string,
  ): unknown {
    const ids = ({ id, globalId }: StoredVersion) => ({ contentId: id, globalId });
    const [api, root, group, id, artifact] = path;
    if (root === 'ids') {
      return JSON.parse(found(this.all.find(({ globalId }) => globalId === Number(id))).schema);
    }
    if (root === 'search') {
      const version = this.find(`${query.get('groupId')}/${query.get('artifactId')}`, body);
      return { versions: version ? [ids(version)] : [] };
    }
    if (artifact !== undefined) {
      const name = `${group}/${artifact}`;
      return ids(found(body === '' ? this.subjects.get(name)?.at(-1) : this.find(name, body)));
    }
    if (api === 'v2') {
      return ids(this.add(`${group}/${String(request.headers['x-registry-artifactid'])}`, body));
    }
    type Creation = { artifactId: string; firstVersion: { content: { content: string } } };
    const { artifactId, firstVersion } = JSON.parse(body) as Creation;
    return { version: ids(this.add(`${group}/${artifactId}`, firstVersion.content.content)) };
  }
}

export async function startRegistry(
  options: { authorization?: string; secure?: boolean } = {},
): Promise<SchemaRegistry> {
  const store = new Store();
  const answer = async (request: IncomingMessage): Promise<unknown> => {
    const body = await text(request);
    if (registry.fault === 'stall') return new Promise(() => {});
    if (registry.fault) throw new Failure(registry.fault, 'Unavailable');
    if (request.headers.authorization !== options.authorization) throw new Failure(401, 'Denied');
    const { pathname, searchParams } = new URL(request.url!, registry.url);
    const path = pathname.split('/').slice(1).map(decodeURIComponent);
    if (path[0] !== 'apis') return store.confluent(path, body);
    return store.apicurio(path.slice(2), searchParams, request, body);
  };
  const listener: RequestListener = (request, response) => {
    const send = (status: number, body: unknown) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    answer(request).then(
      (body) => send(200, body),
      ({ status = 500, message }: Partial<Failure>) =>
        send(status, { error_code: status, message }),
    );
  };
  const tls = options.secure ? await loopbackCertificates() : undefined;
  const server = tls
    ? https.createServer(
        { pfx: fs.readFileSync(tls.keyStore), passphrase: tls.keyStorePassword },
        listener,
      )
    : http.createServer(listener);
  await once(server.listen(0, LOOPBACK), 'listening');
  const registry: SchemaRegistry = Object.assign(store, {
    url: `${tls ? 'https' : 'http'}://${LOOPBACK}:${(server.address() as AddressInfo).port}`,
    fault: undefined,
    async stop() {
      server.closeAllConnections();
      await once(server.close(), 'close');
    },
  });
  return registry;
}
