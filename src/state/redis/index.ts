import type { Settings } from '../../config/settings.js';
import { LeasedStore, type LeaseOptions } from '../leased/leased-store.js';
import { stateOptions } from '../options.js';
import type { CreateStore } from '../store.js';
import { RedisBackend } from './backend.js';
import { readRedisLogin } from './login.js';

const PREFIX = `${stateOptions.prefix}offset.storage.redis.`;

export function configureRedisStore(settings: Settings, lease: LeaseOptions): CreateStore {
  const login = readRedisLogin(settings, PREFIX);
  return (context) =>
    new LeasedStore(new RedisBackend(login, context.pipeline, PREFIX), lease, context);
}
