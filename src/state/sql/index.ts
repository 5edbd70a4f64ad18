import type { Settings } from '../../config/settings.js';
import { stateOptions } from '../options.js';
import { type LeaseOptions, SharedStore } from '../shared/shared-store.js';
import type { CreateStore } from '../store.js';
import { SqlBackend } from './backend.js';
import { readJdbcLogin } from './options.js';

const PREFIX = `${stateOptions.prefix}offset.storage.jdbc.`;

export function configureSqlStore(settings: Settings, lease: LeaseOptions): CreateStore {
  const login = readJdbcLogin(settings, PREFIX);
  return (context) =>
    new SharedStore(new SqlBackend(login, context.pipeline, `${PREFIX}*`), lease, context);
}
