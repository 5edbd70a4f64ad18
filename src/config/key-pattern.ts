import { dotted, type Property } from './property.js';

const PLACEHOLDER = /<[^>]*>/g;
const SECRET_PLACEHOLDER = /<(?:salt|secret)>/;

/** A declared key in full, which may have placeholders. */
export class KeyPattern {
  readonly isFamily: boolean;
  readonly hasSecret: boolean;
  /** Of two patterns that match a key, the one with more of this is meant. */
  readonly specificity: number;
  private readonly literals: readonly string[];
  private dottedKey?: string;
  private expressions?: { exact: RegExp; loose: RegExp };

  constructor(readonly key: string) {
    this.literals = key.split(PLACEHOLDER);
    this.isFamily = this.literals.length > 1;
    this.hasSecret = SECRET_PLACEHOLDER.test(key);
    this.specificity = this.literals.join('').length;
  }

  /** What stands in each placeholder's place, or undefined if the key is another. */
  match({ key, isVariable }: Property): string[] | undefined {
    if (!this.isFamily) {
      if (key.length !== this.key.length) return undefined;
      return (isVariable ? dotted(key) === (this.dottedKey ??= dotted(this.key)) : key === this.key)
        ? []
        : undefined;
    }
    this.expressions ??= {
      exact: compile(this.literals),
      loose: compile(this.literals.map(dotted)),
    };
    const { exact, loose } = this.expressions;
    return (isVariable ? loose.exec(dotted(key)) : exact.exec(key))?.slice(1);
  }

  secretsAmong(parts: readonly string[]): string[] {
    const placeholders = this.key.match(PLACEHOLDER) ?? [];
    return parts.filter((_, index) => SECRET_PLACEHOLDER.test(placeholders[index] ?? ''));
  }

  /** The key with its placeholders filled in, except the secret ones. */
  show(parts: readonly string[]): string {
    let index = 0;
    return this.key.replace(PLACEHOLDER, (placeholder) => {
      const part = parts[index++];
      return part === undefined || SECRET_PLACEHOLDER.test(placeholder) ? placeholder : part;
    });
  }
}

export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

function compile(literals: readonly string[]): RegExp {
  return new RegExp(`^${literals.map(escapeRegExp).join('(.+?)')}$`, 's');
}
