import { crc32 } from '../../wire/crc32';
import { savedName, withoutMark } from '../../wire/script-names';
import { unpackedBytes } from './byte-reader';
import type { DecodedScript } from './stream-decoder';

/**
 * A checksum of a script's content. `form` says what it was computed from, and only checksums of the same form can be
 * compared.
 */
function contentOf(
  { source, leftOut, lines }: DecodedScript,
  input: string,
): { form: string; checksum: number } {
  if (source) return { form: `source ${source.encoding}`, checksum: crc32(unpackedBytes(source, input)) };
  if (leftOut?.hash) return { form: 'hash', checksum: leftOut.hash };
  return { form: 'lines', checksum: crc32(lines ?? '') };
}

/** Finds different scripts that have the same name. That happens because the queries of their URLs are never saved. */
export class NameClashes {
  /** For each name that has had a query: the first checksum of each form. */
  readonly #checksums = new Map<string, Map<string, number>>();
  readonly #shared = new Set<string>();

  /** The scripts of a stream that share their name with a different script, in this stream or an earlier one. */
  among(scripts: readonly DecodedScript[], input: string): Set<DecodedScript> {
    const names = scripts.map((script) => {
      const given = script.sourceUrl || script.name;
      const saved = /[?#@%]/.test(given) ? savedName(given) : given;
      const name = withoutMark(saved);
      if (name !== saved && !this.#checksums.has(name)) this.#checksums.set(name, new Map());
      return name;
    });
    const formsHere = new Map<string, string>();
    names.forEach((name, index) => {
      const checksums = this.#checksums.get(name);
      if (!checksums || this.#shared.has(name)) return;
      const { form, checksum } = contentOf(scripts[index], input);
      if (!checksums.has(form)) checksums.set(form, checksum);
      if (!formsHere.has(name)) formsHere.set(name, form);
      // A stream saves any one text only once. So if a name appears in two forms within a stream, these are two
      // scripts.
      if (checksums.get(form) !== checksum || formsHere.get(name) !== form) this.#shared.add(name);
    });
    return new Set(scripts.filter((_, index) => this.#shared.has(names[index])));
  }
}
