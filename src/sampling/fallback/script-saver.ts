import { crc32 } from '../../wire/crc32';
import { LeftOut, MapStatus, OnDisk, RecordType } from '../../profile/records';
import { ByteWriter } from '../../wire/byte-writer';
import { savedName, withoutMark } from '../../wire/script-names';
import type { StreamWriter } from '../../wire/stream-writer';
import { leftOutWithoutText, lineLengths, sourceWithoutSecrets } from '../../wire/without-text';
import type { KeptScript, KeptScripts } from './kept-scripts';
import { differingLines, ignoredMapUrl, readScriptFile, type ScriptFile } from './script-file';
import type { CompiledScript } from './scripts';
import { type CapturedMap, captureSourceMap } from './source-maps';
import { type Allowance, type ScriptAllowances, TextBudget } from './text-budget';

/** A name of up to this length is saved whatever the budget: it costs about as much as a new stack. */
const SHORT_NAME_LENGTH = 128;

function withinBudget(name: string, allowance: Allowance): string {
  const bytes = Buffer.byteLength(name);
  return bytes <= SHORT_NAME_LENGTH || allowance.take(bytes) ? name : savedName(name, SHORT_NAME_LENGTH);
}

/** Writes scripts that the inspector gave into a stream, with as much of their text as the limits allow. */
export class ScriptSaver {
  readonly #budget: TextBudget;
  readonly #byContent = new Map<string, { readonly id: number; readonly kept?: KeptScript }>();
  readonly #longNames = new Set<string>();
  readonly #beganAt = Date.now();

  constructor(
    private readonly writer: StreamWriter,
    private readonly keepSources: boolean,
    /** Whether the stream gives positions as offsets, which mean nothing without the script's lines. */
    private readonly hasOffsets: boolean,
    /** In a series, the scripts of earlier parts. */
    private readonly kept?: KeptScripts,
  ) {
    this.#budget = new TextBudget(kept?.diskCap);
  }

  /** Saves the script that V8 knows by `v8Id` as an earlier part did. Undefined if there is no copy, or no room. */
  repeat(v8Id: string): number | undefined {
    const kept = this.kept?.get(v8Id);
    if (!kept) return undefined;
    const known = this.#byContent.get(kept.key);
    if (known) return known.id;
    const { text, positions } = this.#budget.claim(kept.name, kept.isFile);
    if (!(this.keepSources ? text : positions).take(kept.copy.bytes)) return undefined;
    const id = this.writer.repeatScript(kept.copy);
    this.#byContent.set(kept.key, { id, kept });
    return id;
  }

  /** Returns the script's id. Without `script`, only its name is known. */
  save(url: string, script?: CompiledScript): number {
    const name = savedName(url);
    if (!script) return this.writer.script({ name: withinBudget(name, this.#budget.longNames) });
    const { hash, lineOffset, columnOffset } = script;
    // Test runners and template engines compile the same text again and again.
    const key = `${hash} ${lineOffset} ${columnOffset} ${crc32(name)}`;
    const known = this.#byContent.get(key);
    if (known?.kept) this.kept?.keep(script.v8Id, known.kept);
    if (known) return known.id;

    const allowances = this.#budget.claim(name);
    const write = () => this.#write(name, script, allowances);
    const { id, copy } = this.kept ? this.writer.copyingScript(write) : { id: write(), copy: undefined };
    const kept = copy && { name, key, copy, isFile: allowances.isFile };
    this.#byContent.set(key, kept && this.#keep(script, kept) ? { id, kept } : { id });
    return id;
  }

  /** A script that a limit cut short is not kept, as a later part may have room for it. A vast one never fits. */
  #keep(script: CompiledScript, kept: KeptScript): boolean {
    const isCutShort = kept.copy.records.some(({ type }) => type === RecordType.leftOut);
    const mayFitLater = new TextBudget(this.kept?.diskCap)
      .claim(kept.name, kept.isFile)
      .text.fits(script.length);
    return !(isCutShort && mayFitLater) && this.kept?.keep(script.v8Id, kept) === true;
  }

  #write(name: string, script: CompiledScript, allowances: ScriptAllowances): number {
    const { hash, lineOffset, columnOffset } = script;
    const shortName = withinBudget(name, allowances.longNames);
    const sourceUrl = script.sourceUrl && shortName;
    const id = this.writer.script({ name: shortName, sourceUrl, lineOffset, columnOffset });

    const wantsText = this.keepSources && allowances.text.fits(script.length);
    const file = readScriptFile(withoutMark(name), allowances.comparedBytes);
    const mapUrl = script.mapUrl || (file ? ignoredMapUrl(file) : '');
    const map = mapUrl ? captureSourceMap(withoutMark(name), mapUrl, wantsText) : undefined;
    const hasMap = map !== undefined && map.status !== MapStatus.unreadable;
    // A map that the file names too describes the file. Any other was made by the loader that changed the text.
    const fileOwnsMap = hasMap && file !== undefined && file.text.includes(mapUrl);
    const differs = file !== undefined && this.#compare(id, script, file, fileOwnsMap, allowances.positions);
    // Node's type stripping keeps the lines, but it blanks the types.
    const needsFile = hasMap ? differs && fileOwnsMap : differs || /\.[cm]?ts$/.test(withoutMark(name));
    const fileText = needsFile && file?.maySave ? file.text : undefined;
    if (wantsText && this.#saveText(id, script, map, fileText, allowances.text)) return id;
    const hasPositions = this.#savePositions(id, script, map, allowances.positions);
    const missing = LeftOut.text + (hasPositions ? 0 : LeftOut.positions);
    const [flags, textHash] = this.keepSources ? [missing, crc32(hash)] : leftOutWithoutText(missing);
    if (flags !== 0) this.writer.leftOut(id, flags, textHash);
    return id;
  }

  /** A function's name, cut if the stream has no room for long names. */
  functionName(name: string): string {
    if (name.length <= SHORT_NAME_LENGTH) return name;
    if (this.#longNames.has(name)) return name;
    if (!this.#budget.longNames.take(Buffer.byteLength(name))) return name.slice(0, SHORT_NAME_LENGTH);
    this.#longNames.add(name);
    return name;
  }

  /** Saves the lengths of the file's lines if they are not the script's, and returns whether they differ. */
  #compare(
    id: number,
    script: CompiledScript,
    file: ScriptFile,
    ownsMap: boolean,
    allowance: Allowance,
  ): boolean {
    const text = script.text();
    // The inspector gives no text for a script that has been collected.
    const lengths = text === '' ? undefined : differingLines(file, text);
    if (!lengths) return false;
    const flags = (file.changedAt > this.#beganAt ? OnDisk.isNewer : 0) + (ownsMap ? OnDisk.ownsMap : 0);
    this.writer.onDisk(id, flags, allowance.take(2 * lengths.length) ? lengths : []);
    return true;
  }

  #saveText(
    id: number,
    script: CompiledScript,
    map: CapturedMap | undefined,
    fileText: string | undefined,
    allowance: Allowance,
  ): boolean {
    const unmasked = script.text();
    const text = sourceWithoutSecrets(unmasked, script, map?.hadPrivateNames ?? false);
    const originals = new Map(map?.originals);
    // If a comment in the script holds a secret, the file holds it too.
    if (fileText !== undefined && text === unmasked) originals.set('', fileText);
    const texts = [text, map?.content ?? '', ...[...originals].flat()];
    if (!allowance.take(texts.reduce((sum, each) => sum + Buffer.byteLength(each), 0))) return false;
    this.writer.source(id, text);
    if (map) this.writer.sourceMap(id, map.status, map.location, map.content);
    for (const [entry, original] of originals) this.writer.original(id, entry, original);
    return true;
  }

  /** Saves what maps samples to lines when the text is left out. Returns false if that did not fit in the allowance. */
  #savePositions(
    id: number,
    script: CompiledScript,
    map: CapturedMap | undefined,
    allowance: Allowance,
  ): boolean {
    // Without source text, only their line lengths tell nameless scripts apart.
    if (this.hasOffsets || !this.keepSources) {
      const lengths = new ByteWriter().uint(id);
      for (const length of lineLengths(script.text())) lengths.uint(length);
      if (allowance.take(lengths.length)) this.writer.copy(RecordType.lines, lengths.take());
      else if (this.hasOffsets) return false;
    }
    if (!map) return true;
    const content = map.bareContent();
    if (!allowance.take(Buffer.byteLength(content))) return false;
    const status = map.status === MapStatus.unreadable ? map.status : MapStatus.saved;
    this.writer.sourceMap(id, status, map.location, content);
    return true;
  }
}
