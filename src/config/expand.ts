/** Resolves what follows the provider's name in `${name:...}`, or throws. */
export type Provider = (reference: string) => string;

export interface Scope {
  /** The unexpanded text of a key or variable. */
  lookUp(name: string): string | undefined;
  readonly providers: ReadonlyMap<string, Provider>;
}

const LITERAL_HINT = 'a literal ${ is written $${';
const MAX_DEPTH = 32;
const MAX_LENGTH = 1 << 20;

/** Expands `${name}` and `${name:default}` as Quarkus does. Throws the reason if it cannot. */
export function expand(text: string, scope: Scope, depth = 0): string {
  if (depth > MAX_DEPTH) throw new Error('its ${...} references go round in a circle');
  const special = /[$\\]?\$\{|[$\\]\$/g;
  let result = '';
  let position = 0;
  for (let match = special.exec(text); match; match = special.exec(text)) {
    const [token] = match;
    const start = special.lastIndex;
    result += text.slice(position, match.index);
    // Debezium needs a provider's reference escaped, so that it gets past Quarkus.
    const provided = token.endsWith('{') && scope.providers.has(nameAt(text, start));
    if (token === '${' || provided) {
      const end = findOutsideBraces(text, '}', start);
      if (end < 0) throw new Error(`a \${ is never closed; ${LITERAL_HINT}`);
      result += resolve(text.slice(start, end), scope, depth + 1);
      special.lastIndex = end + 1;
    } else {
      result += token.slice(1);
    }
    if (result.length > MAX_LENGTH) throw new Error('it expands to more than a megabyte');
    position = special.lastIndex;
  }
  return result + text.slice(position);
}

function nameAt(text: string, start: number): string {
  return /^([^:}]*):/.exec(text.slice(start))?.[1] ?? '';
}

function resolve(expression: string, scope: Scope, depth: number): string {
  const colon = findOutsideBraces(expression, ':', 0);
  const name = expand(colon < 0 ? expression : expression.slice(0, colon), scope, depth);
  const rest = () => expand(expression.slice(colon + 1), scope, depth);
  const provider = colon < 0 ? undefined : scope.providers.get(name);
  if (provider) return provider(rest());
  const found = scope.lookUp(name);
  if (found !== undefined) return expand(found, scope, depth);
  if (colon >= 0) return rest();
  throw new UnresolvedName(name);
}

function findOutsideBraces(text: string, wanted: string, start: number): number {
  let open = 0;
  for (let index = start; index < text.length; index++) {
    if (open === 0 && text[index] === wanted) return index;
    if (text.startsWith('${', index)) open++;
    else if (text[index] === '}') open--;
  }
  return -1;
}

export class UnresolvedName extends Error {
  /** For a secret, of which the "name" may be a part. */
  static readonly anonymous = `a \${...} in it names no key or variable; ${LITERAL_HINT}`;

  constructor(readonly reference: string) {
    super(
      `\${${reference}} names no key or variable; set ${reference} in the environment or in .env (${LITERAL_HINT})`,
    );
  }
}
