import { LOOPBACK, freePort } from '../support/ports.js';
import type { Properties } from '../support/properties.js';
import type { Certificates } from './certificates.js';

export const SASL_USER = 'tailrace';
export const SASL_PASSWORD = 'kafka-secret-1';

const SCRAM_MECHANISMS = ['SCRAM-SHA-256', 'SCRAM-SHA-512'];
const LOGIN_MODULES = 'org.apache.kafka.common.security';

/** Arguments for the storage tool, which stores the SCRAM credentials. */
export const ADD_SCRAM_USERS = SCRAM_MECHANISMS.flatMap((mechanism) => [
  '--add-scram',
  `${mechanism}=[name=${SASL_USER},password=${SASL_PASSWORD}]`,
]);

/** An address for each listener, by its security protocol. */
export async function secureListeners(): Promise<Record<string, string>> {
  return {
    SSL: `${LOOPBACK}:${await freePort()}`,
    SASL_PLAINTEXT: `${LOOPBACK}:${await freePort()}`,
    SASL_SSL: `${LOOPBACK}:${await freePort()}`,
  };
}

export function securityConfig(certificates: Certificates): Properties {
  const config: Properties = {
    'ssl.keystore.type': 'PKCS12',
    'ssl.keystore.location': certificates.keyStore,
    'ssl.keystore.password': certificates.keyStorePassword,
    'ssl.truststore.type': 'PEM',
    'ssl.truststore.location': certificates.caFile,
    'sasl.enabled.mechanisms': ['PLAIN', ...SCRAM_MECHANISMS].join(),
  };
  for (const listener of ['sasl_plaintext', 'sasl_ssl']) {
    const key = (mechanism: string) =>
      `listener.name.${listener}.${mechanism.toLowerCase()}.sasl.jaas.config`;
    config[key('PLAIN')] =
      `${LOGIN_MODULES}.plain.PlainLoginModule required user_${SASL_USER}="${SASL_PASSWORD}";`;
    for (const mechanism of SCRAM_MECHANISMS) {
      config[key(mechanism)] = `${LOGIN_MODULES}.scram.ScramLoginModule required;`;
    }
  }
  return config;
}
