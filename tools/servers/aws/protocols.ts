// The three batch calls as they are on the wire, with the limits that the emulators do not enforce.

export interface Problem {
  code: string;
  message?: string;
}

export interface Batch {
  /** The name of the stream, queue or topic. */
  target: string;
  entries: { text: string; problem?: Problem }[];
  problem?: Problem;
  /** The request with only these entries. */
  request(kept: readonly number[]): string;
  /** The whole reply, given the emulator's for the entries that were kept, if any were. */
  reply(answer: string | undefined, failed: Map<number, Problem>): string;
}

export interface Protocol {
  contentType: string;
  codes: { unknownKey: string; denied: string };
  error(problem: Problem): string;
  /** Undefined for any other call. */
  batch(action: string, body: string): Batch | undefined;
}

const QUEUE_MESSAGE_BYTES = 1 << 20;
const TOPIC_BATCH_BYTES = 256 << 10;
const NOT_XML = /[^\t\n\r -\ufffd]/;
const ID = /^[!-~]{1,128}$/;
const ATTRIBUTE_NAME = /^(?!aws\.|amazon\.|\.|.*\.\.)[\w.-]{0,255}[\w-]$/i;

const jsonError = ({ code, message = code }: Problem) => JSON.stringify({ __type: code, message });

export const kinesis: Protocol = {
  contentType: 'application/x-amz-json-1.1',
  codes: { unknownKey: 'UnrecognizedClientException', denied: 'AccessDeniedException' },
  error: jsonError,
  batch(action, body) {
    if (!action.endsWith('.PutRecords')) return undefined;
    const call = JSON.parse(body) as { StreamName: string; Records: { Data: string }[] };
    return {
      target: call.StreamName,
      entries: call.Records.map(({ Data }) => ({ text: atob(Data) })),
      // Backwards, because the service promises no order within a request.
      request: (kept) =>
        JSON.stringify({ ...call, Records: kept.map((at) => call.Records[at]).reverse() }),
      reply(answer, failed) {
        const stored = answer ? (JSON.parse(answer) as { Records: unknown[] }).Records : [];
        const Records = call.Records.map((_, at) =>
          failed.has(at) ? { ErrorCode: failed.get(at)!.code } : stored.pop(),
        );
        return JSON.stringify({ FailedRecordCount: failed.size, Records });
      },
    };
  },
};

interface TextEntry {
  text: string;
  ids: (string | null | undefined)[];
  attributes: [name: string, value: string][];
}

function bytesOf(entries: TextEntry[]): number {
  const texts = entries.flatMap(({ text, attributes }) => [text, ...attributes.flat()]);
  return Buffer.byteLength(texts.join(''));
}

function judge({ text, ids, attributes }: TextEntry): Batch['entries'][number] {
  const texts = [text, ...attributes.map(([, value]) => value)];
  const isValid =
    texts.every((each) => each !== '' && !NOT_XML.test(each)) &&
    ids.every((id) => typeof id !== 'string' || ID.test(id)) &&
    attributes.length <= 10 &&
    attributes.every(([name]) => ATTRIBUTE_NAME.test(name));
  return isValid ? { text } : { text, problem: { code: 'InvalidParameterValue' } };
}

function judgeAll(entries: TextEntry[], limit: number): Pick<Batch, 'entries' | 'problem'> {
  const judged = { entries: entries.map(judge) };
  if (entries.length > 10) return { ...judged, problem: { code: 'TooManyEntriesInBatchRequest' } };
  if (bytesOf(entries) > limit) return { ...judged, problem: { code: 'BatchRequestTooLong' } };
  return judged;
}

interface QueueEntry {
  Id: string;
  MessageBody: string;
  MessageGroupId?: string;
  MessageDeduplicationId?: string;
  MessageAttributes?: Record<string, { StringValue: string }>;
}

export const sqs: Protocol = {
  contentType: 'application/x-amz-json-1.0',
  codes: { unknownKey: 'InvalidClientTokenId', denied: 'AccessDenied' },
  error: jsonError,
  batch(action, body) {
    if (!action.endsWith('.SendMessageBatch')) return undefined;
    const call = JSON.parse(body) as { QueueUrl: string; Entries: QueueEntry[] };
    const entries = call.Entries.map((entry): TextEntry => ({
      text: entry.MessageBody,
      ids: [entry.MessageGroupId, entry.MessageDeduplicationId],
      attributes: Object.entries(entry.MessageAttributes ?? {}).map(([name, { StringValue }]) => [
        name,
        StringValue,
      ]),
    }));
    return {
      target: call.QueueUrl.split('/').at(-1)!,
      ...judgeAll(entries, QUEUE_MESSAGE_BYTES),
      request: (kept) => JSON.stringify({ ...call, Entries: kept.map((at) => call.Entries[at]) }),
      reply(answer, failed) {
        const { Successful = [], Failed = [] } = JSON.parse(answer ?? '{}') as Record<string, []>;
        const ours = [...failed].map(([at, { code, message }]) => ({
          Id: call.Entries[at]!.Id,
          Code: code,
          Message: message,
        }));
        return JSON.stringify({ Successful, Failed: [...Failed, ...ours] });
      },
    };
  },
};

const MEMBER = /^PublishBatchRequestEntries\.member\.(\d+)\.(.*)/;

export const sns: Protocol = {
  contentType: 'text/xml',
  codes: { unknownKey: 'InvalidClientTokenId', denied: 'AuthorizationError' },
  error: ({ code, message = code }) =>
    `<ErrorResponse><Error><Code>${code}</Code><Message>${message}</Message></Error></ErrorResponse>`,
  batch(_action, body) {
    const call = new URLSearchParams(body);
    if (call.get('Action') !== 'PublishBatch') return undefined;
    const members: URLSearchParams[] = [];
    for (const [name, value] of call) {
      const [, number, field] = MEMBER.exec(name) ?? [];
      if (field) (members[Number(number) - 1] ??= new URLSearchParams()).set(field, value);
    }
    const entries = members.map((member): TextEntry => ({
      text: member.get('Message') ?? '',
      ids: [member.get('MessageGroupId'), member.get('MessageDeduplicationId')],
      attributes: [...member]
        .filter(([field]) => field.endsWith('.Name'))
        .map(([field, name]) => [name, member.get(field.replace(/Name$/, 'Value.StringValue'))!]),
    }));
    return {
      target: call.get('TopicArn')!.split(':').at(-1)!,
      ...judgeAll(entries, TOPIC_BATCH_BYTES),
      request(kept) {
        const form = new URLSearchParams([...call].filter(([name]) => !MEMBER.test(name)));
        for (const [index, at] of kept.entries()) {
          for (const [field, value] of members[at]!) {
            form.append(`PublishBatchRequestEntries.member.${index + 1}.${field}`, value);
          }
        }
        return form.toString();
      },
      reply(answer = '', failed) {
        const listed = (tag: string) => new RegExp(`<${tag}>(.*)</${tag}>`, 's').exec(answer)?.[1];
        const ours = [...failed].map(
          ([at, { code }]) =>
            `<member><Id>${members[at]!.get('Id')}</Id><Code>${code}</Code></member>`,
        );
        return `<PublishBatchResponse><PublishBatchResult>
          <Successful>${listed('Successful') ?? ''}</Successful>
          <Failed>${listed('Failed') ?? ''}${ours.join('')}</Failed>
        </PublishBatchResult></PublishBatchResponse>`;
      },
    };
  },
};
