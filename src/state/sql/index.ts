import type { Settings } from '../../config/settings.js';
import { LeasedStore, type LeaseOptions } from '../leased/leased-store.js';
import { stateOptions } from '../options.js';
import type { CreateStore } from '../store.js';
import { SqlBackend } from './backend.js';
import { readJdbcLogin } from './options.js';

const PREFIX = `${stateOptions.prefix}offset.storage.jdbc.`;

export function configureSqlStore(settings: Settings, lease: LeaseOptions): CreateStore {
  const login = readJdbcLogin(settings, PREFIX);
  return (context) =>
    new LeasedStore(new SqlBackend(login, context.pipeline, `${PREFIX}*`), lease, context);
}
