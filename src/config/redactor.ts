import { escapeRegExp } from './key-pattern.js';

const MASK = '***';
const SHORTEST_WORD = 6;
const URL_PASSWORD = /(?<=:\/\/[^\s:/@]{0,256}:)[^\s/@]+(?=@)/g;
const CREDENTIAL_LABEL = `(?:(?:password|passwd|pwd|secret|token)["']?\\s?[=:]|identified by)\\s?["']?`;
export const SECRET_NAME = /pass(?:word|wd|phrase)|secret|token|credential|api.?key|user\.info/i;

/**
 * Masks secrets in text. Masking a password such as `1` or `debezium` everywhere would garble the
 * text and give the password away, so the more ordinary a secret is, the more context it needs.
 */
export class Redactor {
  private readonly secrets = new Set<string>();
  private vocabulary = 'debezium tailrace mysql mariadb kafka password secret';
  private expression: RegExp | undefined;

  /** A parsed secret, such as a JAAS line, gives up its password too. */
  addSecret(secret: unknown): void {
    if (typeof secret === 'object' && secret !== null) {
      for (const [name, value] of Object.entries(secret)) {
        if (SECRET_NAME.test(name)) this.addSecret(value);
      }
    } else if (typeof secret === 'string' && secret.trim() !== '') {
      const text = secret.trim();
      this.secrets.add(text).add(JSON.stringify(text).slice(1, -1));
      this.secrets.add(encodeURIComponent(Buffer.from(text).toString()));
      this.expression = undefined;
    }
  }

  /** Text that is printed anyway: keys, and values that are no secret. */
  addPublic(text: string): void {
    this.vocabulary += ` ${text}`;
    this.expression = undefined;
  }

  redact(text: string): string {
    if (this.secrets.size === 0) return text.replace(URL_PASSWORD, MASK);
    const longestFirst = () => [...this.secrets].sort((a, b) => b.length - a.length);
    this.expression ??= new RegExp(
      longestFirst()
        .map((secret) => this.patternFor(secret))
        .join('|'),
      'gi',
    );
    return text.replace(this.expression, MASK).replace(URL_PASSWORD, MASK);
  }

  private patternFor(secret: string): string {
    const literal = escapeRegExp(secret);
    if (secret.length >= SHORTEST_WORD) {
      const isWord = /^(?:[a-z]{1,11}|\d{1,11})$/i.test(secret);
      if (!isWord) return literal;
      if (!this.vocabulary.toLowerCase().includes(secret.toLowerCase())) return `\\b${literal}\\b`;
    }
    return `(?<=${CREDENTIAL_LABEL})${literal}(?!\\w)`;
  }
}
