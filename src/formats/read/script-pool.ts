import { crc32 } from '../../wire/crc32';
import type { StreamDescription } from '../../profile/model';
import { ownName } from '../../profile/own-files';
import { OnDisk } from '../../profile/records';
import type { ScriptInput } from '../../sources/types';
import { ByteReader, decodeText } from './byte-reader';
import { NameClashes } from './name-clashes';
import type { DecodedScript, DecodedStream } from './stream-decoder';

export type Folders = Pick<StreamDescription, 'cwd' | 'home'>;

function contentsOf({ source, lines, map, originals, onDisk }: DecodedScript): Buffer[] {
  const texts = [source, map?.content, ...originals.values()].map((text) => text?.bytes);
  return [...texts, lines, onDisk?.lines].filter((bytes) => bytes !== undefined);
}

function lineLengths(lines: Buffer, input: string): number[] {
  const lengths: number[] = [];
  for (const reader = new ByteReader(lines, input); reader.remaining > 0;) lengths.push(reader.uint());
  return lengths;
}

/** Makes one entry for each distinct script, so that many runs of a program decode and map it once. */
export class ScriptPool<Entry> {
  readonly #byKey = new Map<string, { contents: Buffer[]; entry: Entry }[]>();
  readonly #nameClashes = new NameClashes();

  constructor(private readonly makeEntry: (script: ScriptInput) => Entry) {}

  /** The entry of each of the stream's scripts. */
  entriesOf(stream: DecodedStream, folders: Folders): Entry[] {
    const clashing = this.#nameClashes.among(stream.scripts);
    return stream.scripts.map((script) => this.#intern(script, stream, folders, clashing.has(script)));
  }

  #intern(
    script: DecodedScript,
    stream: DecodedStream,
    { cwd = '', home }: Folders,
    hasNameClash: boolean,
  ): Entry {
    const name = ownName(script.name, home);
    const { sourceUrl, lineOffset, columnOffset, isEval, source, lines, map, originals, onDisk } = script;
    const evalCaller = script.evalFunction ? stream.functions[script.evalFunction - 1].name : undefined;
    const hash = script.leftOut?.hash || undefined;
    const identity = { name, sourceUrl, lineOffset, columnOffset, isEval, evalCaller, cwd, hash };
    const contents = contentsOf(script);
    let key = JSON.stringify([
      [name, sourceUrl, lineOffset, columnOffset, isEval, evalCaller, cwd, hash, onDisk?.flags],
      [source?.encoding, map?.status, map?.location, map?.content.encoding, [...originals.keys()]],
      contents.map((bytes) => bytes.length),
    ]);
    const find = () =>
      this.#byKey
        .get(key)
        ?.find((known) => known.contents.every((bytes, index) => bytes.equals(contents[index])));
    // Comparing bytes costs less than hashing them. So a script is hashed only if it differs from the first with the
    // same key.
    let same = find();
    if (!same && this.#byKey.has(key)) {
      key += contents.map((bytes) => crc32(bytes)).join();
      same = find();
    }
    if (same) return same.entry;
    const alike = this.#byKey.get(key) ?? [];

    const entry = this.makeEntry({
      ...identity,
      hasNameClash,
      source: source && decodeText(source),
      lineLengths: lines && lineLengths(lines, stream.input),
      sourceMap: map && { ...map, content: decodeText(map.content) },
      onDisk: onDisk && {
        isNewer: (onDisk.flags & OnDisk.isNewer) !== 0,
        ownsMap: (onDisk.flags & OnDisk.ownsMap) !== 0,
        lineLengths: lineLengths(onDisk.lines, stream.input),
      },
      originals: new Map([...originals].map(([file, text]) => [file, decodeText(text)])),
    });
    // The contents are copied, so that the rest of the file's bytes can be freed.
    this.#byKey.set(key, [...alike, { contents: contents.map((bytes) => Buffer.from(bytes)), entry }]);
    return entry;
  }
}
