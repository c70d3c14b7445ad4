// Other tools save script names whole. An import removes secrets from them, by the same rule as a recording.
import { shownName } from '../../wire/script-names';

/** The names in one imported file. */
export class ImportedNames {
  /**
   * The total length of the names of all frames so far. It has a limit, since a file can use one long name in any
   * number of frames.
   */
  characters = 0;
  readonly #files = new Map<string, string>();
  readonly #uses = new Map<string, number>();

  /** Scripts that differ only by query are numbered, as an import has no text to tell them apart by. */
  file(given: string): string {
    let name = this.#files.get(given);
    if (name === undefined) {
      const shown = shownName(given);
      const uses = (this.#uses.get(shown) ?? 0) + 1;
      this.#uses.set(shown, uses);
      this.#files.set(given, (name = uses === 1 ? shown : `${shown} (${uses})`));
    }
    return name;
  }
}
