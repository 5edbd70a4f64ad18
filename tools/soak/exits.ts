interface Exit {
  code: number | null;
  endedBy: 'SIGKILL' | 'SIGTERM' | undefined;
  log: string;
}

/** The last error in the log. */
export function statedReason(log: string): string | undefined {
  const line = log.split('\n').findLast((at) => at.startsWith('{"level":"ERROR"'));
  return line && (JSON.parse(line) as { message: string }).message;
}

/** `excuses` match the reasons that the faults under way explain. */
export function isExplained({ code, endedBy, log }: Exit, excuses: readonly RegExp[]): boolean {
  if (endedBy === 'SIGKILL' && code === null) return true;
  if (endedBy === 'SIGTERM' && code === 0) return true;
  const reason = statedReason(log);
  return code === 1 && reason !== undefined && excuses.some((excuse) => excuse.test(reason));
}
