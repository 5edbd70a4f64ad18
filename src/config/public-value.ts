import type { Option } from './option.js';
import { SECRET_NAME } from './redactor.js';

/** The last words of keys whose text names a thing. Any other text may quote a row or a credential. */
const NAMING_WORDS = [
  'host|hostname|address|servers|url|serviceUrl|uri|endpoint|region|arn|user|username',
  'topic|ddl|transaction|destination|stream|stream-name|subjects|exchange|tenant|namespace',
  'prefix|name|delimiter|collection|tables|columns|fields?|headers?|list|regex',
  'file|filename|path|location|type|class|transforms|predicates?|converters|cron|timezone',
  String.raw`(?:transactional|project)\.id|redis\.key|history\.internal`,
];
const NAMING_KEY = new RegExp(String.raw`(?:^|\.)(?:${NAMING_WORDS.join('|')})$`);
/** Where the path, query or parameters of a URL begin. */
const AFTER_HOST = /(?:(?<!:\/?)\/|[?#;]).+/s;

/** A value of one of Tailrace's own options as anyone may see it. Null unless known to be safe. */
export function publicValue({ key, type, secret }: Option, text: string): string | null {
  if (secret) return null;
  if (type.isPublic) return text;
  // Whatever comes before an `@` may be a login, in which any character may stand.
  if (!NAMING_KEY.test(key) || SECRET_NAME.test(key) || text.includes('@')) return null;
  return text.includes('://') ? text.replace(AFTER_HOST, '/…') : text;
}
