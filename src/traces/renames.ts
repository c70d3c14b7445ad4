// A span may be renamed after it was sampled: a server's `GET` becomes `GET /cart` as the response ends. Reports use the
// last name, as a tracing backend does.
import { RecordType } from '../profile/records';
import { running } from '../sampling/running';
import { ByteWriter } from '../wire/byte-writer';
import { type ActiveSpan, nameOf } from './active-span';
import type { Span } from './opentelemetry';
import { thenCall } from './pass-through';
import { wrapMethod } from './wrap-method';

function writeName({ span, ids }: ActiveSpan): void {
  const id = Buffer.alloc(4 * ids.length);
  ids.forEach((word, at) => id.writeInt32BE(word, 4 * at));
  const body = new ByteWriter().bytes(id).text(nameOf(span));
  const record = new ByteWriter().record(RecordType.spanRenamed, body.take()).take();
  // The file of a conditional capture must not grow while it waits.
  for (const { stream, until } of running.recordings) if (stream.probe && !until) stream.append(record);
}

const watched = new WeakSet<Span>();

/** Call it for a span that was sampled under the name `sampledAs`. Other spans need no record, and are left alone. */
export function watchForRenames(active: ActiveSpan, sampledAs: string): void {
  const { span } = active;
  if (watched.has(span)) return;
  if (nameOf(span) !== sampledAs) writeName(active);
  if (!span.isRecording()) return;
  watched.add(span);
  wrapMethod(span, 'updateName', (original) => thenCall(original, () => writeName(active)));
}
