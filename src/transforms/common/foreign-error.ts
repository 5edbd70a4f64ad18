/** What V8 says of a slip in the code. Its words come from the source text, not from data. */
const ABOUT_CODE = /^[\w$.?()[\] ]+ is not (?:defined|a function|a constructor)$/;
const NULL_ACCESS = /^(Cannot read properties of (?:null|undefined)) \(reading '(.*)'\)$/s;

/** Tells what the user's code threw. Other messages, such as JSON.parse's, may quote a row. */
export function describeForeign(error: unknown, source = ''): string {
  if (!(error instanceof Error)) return 'it threw something that is not an Error.';
  // The module may have its own copy of this package, and so another FatalError class.
  if ('problem' in error) return error.message;
  const { name, message, stack = '' } = error;
  const isSlip = error instanceof TypeError || error instanceof ReferenceError;
  const [, access, property = ''] = (isSlip && NULL_ACCESS.exec(message)) || [];
  const frames = stack.includes(message)
    ? stack.slice(stack.indexOf(message) + message.length)
    : '';
  const place = source ? undefined : /(?:file:\/\/|[( ])(\/[^()\n]+:\d+):\d+/.exec(frames)?.[1];
  const thrown = place === undefined ? name : `${name} at ${place}`;
  if (access) return `${thrown}: ${source.includes(property) ? message : access}.`;
  if (isSlip && ABOUT_CODE.test(message)) return `${thrown}: ${message}.`;
  return `${thrown}. Its message is withheld, as it may hold a row's values.`;
}
