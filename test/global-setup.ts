import { installConsumer } from '../tools/consumer/consumer.js';
import { installDebezium } from '../tools/debezium/debezium.js';
import { installChromium } from '../tools/install/chromium.js';
import { installOnlineSchemaChange } from '../tools/install/percona-toolkit.js';
import { installCompose, installHelm } from '../tools/install/deployment-tools.js';
import { Unobtainable } from '../tools/install/programs.js';
import { installPromtool } from '../tools/install/promtool.js';
import { loopbackCertificates } from '../tools/servers/certificates.js';
import { installKafka } from '../tools/servers/kafka.js';
import { installKubernetes } from '../tools/servers/kubernetes.js';
import {
  MYSQL_VERSIONS,
  installMysql,
  installMysqlClient,
} from '../tools/servers/mysql-install.js';
import { installNats } from '../tools/servers/nats.js';
import { installPostgresql } from '../tools/servers/postgresql.js';
import { installPulsar, installPulsarClient } from '../tools/servers/pulsar-install.js';
import { installRabbitMq } from '../tools/servers/rabbitmq.js';
import { installRedis } from '../tools/servers/redis.js';
import { installMoto } from '../tools/servers/moto.js';
import { installPubsub } from '../tools/servers/pubsub.js';
import { NO_CLOUD_METADATA } from '../tools/support/child.js';

// Installed before any test starts, so that no download counts against a test's time limit.
const installers = [
  ...MYSQL_VERSIONS.map((version) => () => installMysql(version)),
  () => installMysqlClient('8.4'),
  installKafka,
  installPostgresql,
  installRedis,
  installRabbitMq,
  installPulsar,
  installPulsarClient,
  installNats,
  loopbackCertificates,
  installDebezium,
  installOnlineSchemaChange,
  installConsumer,
  installPubsub,
  installMoto,
  installHelm,
  installKubernetes,
  installCompose,
  installChromium,
  installPromtool,
];

export default async function setup() {
  Object.assign(process.env, NO_CLOUD_METADATA);
  await Promise.all(installers.map((install) => install().catch(warnIfUnobtainable)));
}

function warnIfUnobtainable(error) {
  if (!(error instanceof Unobtainable)) throw error;
  console.error(`${error.message} Until then, the tests that need it fail.`);
}
