import type { Settings } from '../../config/settings.js';
import { stateOptions } from '../options.js';
import { type LeaseOptions, SharedStore } from '../shared/shared-store.js';
import type { CreateStore } from '../store.js';
import { RedisBackend } from './backend.js';
import { readRedisLogin } from './login.js';

const PREFIX = `${stateOptions.prefix}offset.storage.redis.`;

export function configureRedisStore(settings: Settings, lease: LeaseOptions): CreateStore {
  const login = readRedisLogin(settings, PREFIX);
  return (context) =>
    new SharedStore(new RedisBackend(login, context.pipeline, PREFIX), lease, context);
}
