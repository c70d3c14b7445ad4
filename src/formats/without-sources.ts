// Applies the rule of wire/without-text.ts to a stream that was recorded with sources, record by record.
import { type FunctionKind, MapStatus, RecordType } from '../profile/records';
import { ByteWriter } from '../wire/byte-writer';
import { parseMap } from '../wire/clean-map';
import { inlineMap } from '../wire/inline-map';
import { savedLocation, savedName, withoutSecrets } from '../wire/script-names';
import { leftOutWithoutText, lineLengths, mapWithoutText, nameWithoutText } from '../wire/without-text';
import { type ByteReader, decodeText, recordsOf } from './read/byte-reader';
import type { ChunkedFile, ChunkedStream } from './read/chunks';
import { DecodedStream } from './read/stream-decoder';

/**
 * Records of any other type are dropped, because a newer release may have put source text in them. A holder's path may
 * name an event, which is the text of a string literal.
 */
const KEPT_TYPES = new Set<number>(
  Object.values(RecordType).filter((type) => type !== RecordType.original && type !== RecordType.holders),
);

/** Writes a source map record without text. An inline map is taken out of the script's source, which is not saved. */
function writeMap(body: ByteReader, stream: DecodedStream, out: ByteWriter): void {
  const [script, status, location] = [body.uint(), body.uint(), body.text()];
  const content = decodeText(body.encodedText(), body.input);
  const write = (newStatus: number, text: string) =>
    out.uint(script).uint(newStatus).text(savedLocation(location)).text(text);
  if (status === MapStatus.unreadable) return void write(status, withoutSecrets(content));
  const { source } = stream.scripts[script - 1];
  try {
    const json =
      status === MapStatus.saved ? content : inlineMap(source ? decodeText(source, stream.input) : '');
    write(MapStatus.saved, mapWithoutText(parseMap(json)));
  } catch {
    // A map that does not parse may hold text anywhere, so none of it is kept.
    write(MapStatus.unreadable, 'it is not valid JSON');
  }
}

/** Writes a record's new body, and returns its new type. */
function rewrite(type: number, body: ByteReader, stream: DecodedStream, out: ByteWriter): number {
  switch (type) {
    case RecordType.stream:
      out.text(JSON.stringify({ ...(JSON.parse(body.text()) as object), sources: false }));
      return type;
    case RecordType.script:
      out.text(savedName(body.text())).text(savedName(body.text())).bytes(body.take(body.remaining));
      return type;
    case RecordType.source:
      out.uint(body.uint());
      for (const length of lineLengths(decodeText(body.encodedText(), body.input))) out.uint(length);
      return RecordType.lines;
    case RecordType.sourceMap:
      writeMap(body, stream, out);
      return type;
    case RecordType.function: {
      const [kind, script, name] = [body.uint(), body.uint(), body.text()];
      out
        .uint(kind)
        .uint(script)
        .text(nameWithoutText(kind as FunctionKind, name));
      out.bytes(body.take(body.remaining));
      return type;
    }
    case RecordType.leftOut:
      out.uint(body.uint());
      for (const field of leftOutWithoutText(body.uint())) out.uint(field);
      return type;
    default:
      out.bytes(body.take(body.remaining));
      return type;
  }
}

/** The stream as it would have been recorded without sources. */
export function withoutSources(stream: ChunkedStream, input: string): ChunkedStream {
  const decoded = new DecodedStream(stream, input);
  const newBody = new ByteWriter();
  const payloads = stream.payloads.map((payload) => {
    const records = new ByteWriter();
    for (const { type, body } of recordsOf([payload], input)) {
      if (!KEPT_TYPES.has(type)) continue;
      records.record(rewrite(type, body, decoded, newBody), newBody.take());
    }
    return Buffer.from(records.take());
  });
  return { id: stream.id, payloads };
}

export function* filesWithoutSources(files: Iterable<ChunkedFile>): Generator<ChunkedFile> {
  for (const file of files)
    yield { ...file, streams: file.streams.map((stream) => withoutSources(stream, file.input)) };
}
