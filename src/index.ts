// The public API: what a sink, converter or transform is written against.
export { ByteWriter, Fragment } from './bytes/byte-writer.js';
export * from './config/option.js';
export * as types from './config/option-types.js';
export * from './converters/converter.js';
export { Message, type MessageHeader } from './engine/message.js';
export * from './engine/sink.js';
export { FatalError, messageOf } from './errors.js';
export type { LogFields, Logger } from './monitor/logger.js';
export type { Plugin, PluginContext } from './plugin.js';
export * from './record/change-record.js';
export * from './record/schema.js';
export { DECIMAL_NAME, decimalText } from './record/decimal.js';
export { PlainStruct, readField, writeValue } from './record/values.js';
export { type KeyStore, readKeyStore, readTrustStore, type TrustStore } from './tls/stores.js';
export * from './transforms/transform.js';
export { plainKey, plainValue, withHeader, withKey, withValue } from './transforms/plain.js';
export type { TransformContext, TransformFactory } from './transforms/user-transform.js';
