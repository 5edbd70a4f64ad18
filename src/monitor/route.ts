export interface Reply {
  readonly status: number;
  readonly contentType?: string;
  readonly headers?: Readonly<Record<string, string>>;
  readonly body?: string;
}

/** One path of the HTTP interface. */
export interface Route {
  /** A POST changes state, so the listener admits it only from those who may. */
  readonly method: 'GET' | 'POST';
  readonly path: string;
  answer(body: string): Reply | Promise<Reply>;
}

export function jsonReply(status: number, content: unknown): Reply {
  return { status, contentType: 'application/json', body: JSON.stringify(content) };
}

/** Commands show `error` as it is. */
export function errorReply(status: number, error: string): Reply {
  return jsonReply(status, { error });
}
