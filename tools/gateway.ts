import path from 'node:path';
import { CAPTURE_PASSWORD, CAPTURE_USER } from './servers/mysql-install.js';
import { Child, type ChildOptions, type Command } from './support/child.js';
import { tempDir } from './support/cleanup.js';
import { LOOPBACK } from './support/ports.js';
import { projectPath } from './support/project.js';
import { type Properties, writeProperties } from './support/properties.js';
import { IS_UNDER_TEST } from './support/under-test.js';

export interface GatewayOptions extends Pick<ChildOptions, 'env' | 'onLine'> {
  /** Written to `config/application.properties`. Without them no file is written. */
  properties?: Properties;
  /** Defaults to `run`. */
  args?: string[];
  /** The working directory, a new one by default. An earlier run's resumes from its state. */
  dir?: string;
  nodeArgs?: string[];
}

/** A line of the `stdout` sink. */
export interface PrintedRecord {
  topic: string;
  key: unknown;
  value: unknown;
  headers: Record<string, unknown>;
}

/** Tailrace, or Debezium, running in a directory of its own. */
export class Gateway extends Child {
  readonly dir: string;

  constructor(name: string, command: Command, options: GatewayOptions) {
    const { properties, env, onLine, dir = tempDir('gateway') } = options;
    if (properties) writeProperties(path.join(dir, 'config/application.properties'), properties);
    super(command, { name, cwd: dir, env, onLine });
    this.dir = dir;
  }

  /** Waits for the HTTP listener, and gives its address, such as `http://127.0.0.1:41873`. */
  url(): Promise<string> {
    return this.until('the listener', () => /Listening on (http:[^\s"]+)/.exec(this.stderr)?.[1]);
  }

  /** What the `stdout` sink has printed. Integers past 2^53 are exact only in `lines`. */
  records(): PrintedRecord[] {
    return this.lines.map((line) => JSON.parse(line) as PrintedRecord);
  }
}

/** Starts the built `tailrace` command, on a free port unless the properties name one. */
export function startGateway(options: GatewayOptions = {}): Gateway {
  const { nodeArgs = [], args = ['run'] } = options;
  const main = projectPath('dist/src/cli/main.js');
  const port = options.properties?.['quarkus.http.port'] === undefined ? '0' : undefined;
  // Node parses the machine's own authorities at each start, and no test's server is signed by one.
  const authorities = IS_UNDER_TEST ? { NODE_EXTRA_CA_CERTS: undefined } : {};
  const env = { QUARKUS_HTTP_PORT: port, ...authorities, ...options.env };
  const command: Command = [process.execPath, ...nodeArgs, main, ...args];
  return new Gateway('Tailrace', command, { ...options, env });
}

/** Captures a throwaway server to `stdout`, under the prefix `t`. Debezium runs these too. */
export function captureProperties(mysql: { port: number }): Properties {
  return {
    'quarkus.http.port': 0,
    'debezium.sink.type': 'stdout',
    'debezium.format.schemas.enable': false,
    'debezium.source.connector.class': 'io.debezium.connector.mysql.MySqlConnector',
    'debezium.source.database.hostname': LOOPBACK,
    'debezium.source.database.port': mysql.port,
    'debezium.source.database.user': CAPTURE_USER,
    'debezium.source.database.password': CAPTURE_PASSWORD,
    'debezium.source.database.server.id': 77,
    'debezium.source.topic.prefix': 't',
    'debezium.source.include.schema.changes': false,
    'debezium.source.offset.storage.file.filename': 'offsets.dat',
    'debezium.source.schema.history.internal': 'io.debezium.storage.file.history.FileSchemaHistory',
    'debezium.source.schema.history.internal.file.filename': 'history.dat',
  };
}

/** Spread over `captureProperties` to deliver to Kafka instead. */
export function kafkaProperties(kafka: { bootstrap: string }): Properties {
  const serializer = 'org.apache.kafka.common.serialization.StringSerializer';
  return {
    'debezium.sink.type': 'kafka',
    'debezium.sink.kafka.producer.bootstrap.servers': kafka.bootstrap,
    'debezium.sink.kafka.producer.key.serializer': serializer,
    'debezium.sink.kafka.producer.value.serializer': serializer,
  };
}
