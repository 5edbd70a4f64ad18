import { SECRET_NAME } from './redactor.js';

/** SQL, expressions and free text, any of which may quote a row's value or a credential. */
const FREE_TEXT =
  /\.(?:row\.filter|properties|params)\.|\.statements?\b|\.(?:query|condition|expression|literal|static\.value)$/;
/** Where the path, query or parameters of a URL begin. */
const AFTER_HOST = /(?:(?<!:\/?)\/|[?#;]).+/s;

/** A value as anyone may see it, even if its option is not declared a secret. Null if hidden. */
export function publicValue(key: string, text: string): string | null {
  if (/^(?:true|false)$/i.test(text)) return text;
  // Whatever comes before an `@` may be a login, in which any character may stand.
  if (SECRET_NAME.test(key) || FREE_TEXT.test(key) || text.includes('@')) return null;
  return text.includes('://') ? text.replace(AFTER_HOST, '/…') : text;
}
