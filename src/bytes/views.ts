// A weak map keeps its values past a collection or two. For the buffers that a socket fills by the
// thousand, that would mean a full collection every few megabytes.
const LEAST_CHUNK_BYTES = 4 << 10;
const MOST_CHUNK_BYTES = 1 << 20;
/** The one that is being read, and a few of the same size in which values are prepared. */
const CHUNKS_IN_USE = 4;

/** Newest first. */
const chunks: { readonly buffer: Buffer; readonly view: DataView }[] = [];
const others = new WeakMap<Buffer, DataView>();

/** Mostly the same view each time, since making one costs more than reading a short value. */
export function viewOf(buffer: Buffer): DataView {
  if (!isChunk(buffer)) return others.get(buffer) ?? addView(buffer);
  for (let i = 0; i < chunks.length; i++) if (chunks[i]!.buffer === buffer) return chunks[i]!.view;
  return addView(buffer);
}

function isChunk({ length }: Buffer): boolean {
  return length >= LEAST_CHUNK_BYTES && length <= MOST_CHUNK_BYTES;
}

function addView(buffer: Buffer): DataView {
  const view = new DataView(buffer.buffer, buffer.byteOffset, buffer.length);
  if (!isChunk(buffer)) others.set(buffer, view);
  else if (chunks.unshift({ buffer, view }) > CHUNKS_IN_USE) chunks.pop();
  return view;
}
