import fs from 'node:fs';
import path from 'node:path';
import { installDebezium, startDebezium } from '../tools/debezium/debezium.js';
import { type Gateway, startGateway } from '../tools/gateway.js';
import type { Properties } from '../tools/support/properties.js';

export interface Product {
  name: string;
  /** Returns a directory whose state holds the server's current position. */
  savePosition(properties: Properties): Promise<string>;
  /** Does all that must not be timed, and returns what starts the product. */
  launcher(): Promise<(dir: string, properties: Properties) => Gateway | Promise<Gateway>>;
}

const POSITION_ONLY = { 'debezium.source.snapshot.mode': 'no_data' };

export function tailrace(nodeArgs: string[] = []): Product {
  return {
    name: 'Tailrace',
    async savePosition(properties) {
      const gateway = startGateway({
        properties: { ...properties, ...POSITION_ONLY },
        args: ['run', '--until-current'],
      });
      if ((await gateway.exited) !== 0) throw gateway.failure('Could not save a position');
      return gateway.dir;
    },
    launcher: async () => (dir, properties) => startGateway({ dir, properties, nodeArgs }),
  };
}

// The fastest of the settings tried. Tailrace runs on its defaults.
const TUNED_JVM = ['-XX:+UseParallelGC', '-Xms2g', '-Xmx2g'];
const TUNED_PROPERTIES = {
  'debezium.source.poll.interval.ms': 5,
  'debezium.sink.kafka.producer.batch.size': 100_000,
  'debezium.sink.kafka.producer.linger.ms': 0,
};

export function debezium(version: string): Product {
  return {
    name: `Debezium ${version.replace('.Final', '')}`,
    async savePosition(properties) {
      // Debezium saves a position only along with a record, and a heartbeat is one.
      const eager = {
        'debezium.source.heartbeat.interval.ms': 100,
        'debezium.source.offset.flush.interval.ms': 0,
      };
      const gateway = await startDebezium({
        version,
        properties: { ...properties, ...POSITION_ONLY, ...eager },
      });
      const offsets = path.join(gateway.dir, 'offsets.dat');
      await gateway.until(
        'a saved position',
        () => fs.existsSync(offsets) && fs.readFileSync(offsets).includes('"pos"'),
        { timeoutMs: 300_000 },
      );
      await gateway.kill();
      return gateway.dir;
    },
    async launcher() {
      await installDebezium(version);
      return (dir, properties) =>
        startDebezium({
          version,
          dir,
          jvmArgs: TUNED_JVM,
          properties: { ...TUNED_PROPERTIES, ...properties },
        });
    },
  };
}
