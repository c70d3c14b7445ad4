import { crc32 } from '../../wire/crc32';
import type { StreamDescription } from '../../profile/model';
import { ownName } from '../../profile/own-files';
import { OnDisk } from '../../profile/records';
import { resolveScript } from '../../sources/index';
import type { ResolvedScript, ScriptInput } from '../../sources/types';
import { checkMergedCount } from '../refusals';
import { ByteReader, decodeText, type EncodedText } from './byte-reader';
import { NameClashes } from './name-clashes';
import type { DecodedScript, DecodedStream } from './stream-decoder';

export type Folders = Pick<StreamDescription, 'cwd' | 'home'>;

/** A script that has been decoded and resolved, with the bytes that it came from. */
export interface ReadScript {
  readonly contents: readonly Buffer[];
  readonly input: ScriptInput;
  readonly resolved: ResolvedScript;
}

/** Keeps scripts from one model to the next. Two scripts are the same if they have the same key and contents. */
export interface ScriptStore {
  get(key: string, contents: readonly Buffer[], read: () => ReadScript): ReadScript;
}

export interface ScriptOptions {
  /** For a caller that keeps scripts from one model to the next. */
  readonly scripts?: ScriptStore;
  /** Is told the bytes that packed texts will have taken in all, before the next is unpacked. It may throw. */
  readonly beforeUnpacking?: (totalBytes: number) => void;
}

/** Only for scripts of one key, which have as many contents. */
export function hasContents(script: Pick<ReadScript, 'contents'>, contents: readonly Buffer[]): boolean {
  return script.contents.every((bytes, index) => bytes.equals(contents[index]));
}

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
  readonly #byKey = new Map<string, { contents: readonly Buffer[]; entry: Entry }[]>();
  readonly #nameClashes = new NameClashes();
  #unpackedBytes = 0;

  constructor(
    private readonly makeEntry: (script: ReadScript) => Entry,
    private readonly options: ScriptOptions,
  ) {}

  /** The entry of each of the stream's scripts. */
  entriesOf(stream: DecodedStream, folders: Folders): Entry[] {
    const clashing = this.#nameClashes.among(stream.scripts, stream.input);
    return stream.scripts.map((script) => this.#intern(script, stream, folders, clashing.has(script)));
  }

  /** A small file could otherwise unpack to more text than there is memory. */
  #decode(text: EncodedText, input: string): string {
    checkMergedCount(input, 'bytesOfUnpackedText', (this.#unpackedBytes += text.unpackedLength ?? 0));
    this.options.beforeUnpacking?.(this.#unpackedBytes);
    return decodeText(text, input);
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
    const find = () => this.#byKey.get(key)?.find((known) => hasContents(known, contents));
    // Comparing bytes costs less than hashing them. So a script is hashed only if it differs from the first with the
    // same key.
    let same = find();
    if (!same && this.#byKey.has(key)) {
      key += contents.map((bytes) => crc32(bytes)).join();
      same = find();
    }
    if (same) return same.entry;
    const alike = this.#byKey.get(key) ?? [];

    const decode = (text: EncodedText) => this.#decode(text, stream.input);
    const decodeInput = (): ScriptInput => ({
      ...identity,
      hasNameClash,
      source: source && decode(source),
      lineLengths: lines && lineLengths(lines, stream.input),
      sourceMap: map && { ...map, content: decode(map.content) },
      onDisk: onDisk && {
        isNewer: (onDisk.flags & OnDisk.isNewer) !== 0,
        ownsMap: (onDisk.flags & OnDisk.ownsMap) !== 0,
        lineLengths: lineLengths(onDisk.lines, stream.input),
      },
      originals: new Map([...originals].map(([file, text]) => [file, decode(text)])),
    });
    const read = () => {
      const input = decodeInput();
      // The contents are copied, so that the rest of the file's bytes can be freed.
      return { input, resolved: resolveScript(input), contents: contents.map((bytes) => Buffer.from(bytes)) };
    };
    const known = this.options.scripts?.get(`${hasNameClash} ${key}`, contents, read) ?? read();
    const entry = this.makeEntry(known);
    this.#byKey.set(key, [...alike, { contents: known.contents, entry }]);
    return entry;
  }
}
