import { integer, named } from '../../config/option-types.js';
import { defineOptions } from '../../config/option.js';
import type { ChangeRecord } from '../../record/change-record.js';
import type { Schema, Struct } from '../../record/schema.js';
import { imagesOf } from '../common/envelope.js';
import { javaHash, murmurHash } from '../common/java-hash.js';
import { memoize } from '../../memoize.js';
import { names, PREFIX } from '../common/options.js';
import { FieldPath } from '../common/path.js';
import { copyOf } from '../common/records.js';
import { defineTransform } from '../transform.js';

const LARGEST_INT = 0x7fffffff;

const options = defineOptions({
  title: 'Transform `PartitionRouting`',
  prefix: PREFIX,
  options: {
    fields: {
      key: 'partition.payload.fields',
      type: names,
      required: true,
      doc: 'The fields to hash, such as `source.table`; `change.x` is in `after`, or on a delete in `before`.',
    },
    count: {
      key: 'partition.topic.num',
      type: integer(1, LARGEST_INT),
      required: true,
      doc: 'How many partitions the topic has.',
    },
    hashFor: {
      key: 'partition.hash.function',
      type: named({ java: javaHash, murmur: murmurHash }),
      default: 'java',
      doc: 'Either gives the partitions that Debezium computes.',
    },
  },
});

export default defineTransform({
  options,
  create({ fields, count, hashFor }) {
    const inputsWith = (image: string) =>
      memoize((schema: Schema) =>
        (imagesOf(schema) ? fields : []).flatMap((field) => {
          const steps = field.replace(/^change(?=\s*\.)/, image).split(/\s*\.\s*/);
          const path = FieldPath.find(schema, steps);
          return path ? [{ path, hash: hashFor(path.schema) }] : [];
        }),
      );
    const [inBefore, inAfter] = [inputsWith('before'), inputsWith('after')];

    const partitionOf = ({ kind, valueSchema, value }: ChangeRecord): number | undefined => {
      if (value === null || kind === 'truncate') return undefined;
      let sum: number | undefined;
      for (const { path, hash } of (kind === 'delete' ? inBefore : inAfter)(valueSchema!)) {
        const input = path.read(value as Struct);
        if (input !== null) sum = (sum ?? 0) + hash(input);
      }
      return sum === undefined ? undefined : ((sum & LARGEST_INT) % LARGEST_INT) % count;
    };

    // A tombstone has no fields, but compacts nothing unless it follows its delete.
    let lastDelete: { position: string; partition: number | undefined } | undefined;
    return {
      apply(record) {
        const { kind, origin } = record;
        const followsDelete =
          kind === 'tombstone' && lastDelete?.position === origin.describePosition();
        const partition = followsDelete ? lastDelete!.partition : partitionOf(record);
        if (kind === 'delete') lastDelete = { position: origin.describePosition(), partition };
        if (partition === undefined) return record;
        const output = copyOf(record);
        output.partition = partition;
        return output;
      },
    };
  },
});
