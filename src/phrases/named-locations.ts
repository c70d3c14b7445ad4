// Finds the locations in finished text again, so that they can become links after the text has been laid out.
import type { FilePosition } from '../base/editor-urls';

export interface TextPart {
  readonly text: string;
  /** Absent for ordinary text. Null for a short location that stands for several files. */
  readonly position?: FilePosition | null;
}

/* eslint-disable no-control-regex -- A terminal's colour may begin or end at a location. */
const START = /(?<=^|[\s(]|\x1b\[\d+m)\S/g;
const END = /^(?:[\s),;\x1b]|\.?$|\.[\s\x1b])/;
/* eslint-enable no-control-regex */

export class NamedLocations {
  readonly #positions = new Map<string, FilePosition | null>();
  /** Of the texts, longest first. */
  #lengths: number[] = [];

  add(text: string, { file, line, column }: FilePosition): void {
    const known = this.#positions.get(text);
    const isOnly = known === undefined || (known?.file === file && known.line === line);
    this.#positions.set(text, isOnly ? { file, line, column } : null);
    if (!this.#lengths.includes(text.length))
      this.#lengths = [...this.#lengths, text.length].sort((a, b) => b - a);
  }

  /** The parts add up to the text. */
  split(text: string): TextPart[] {
    const parts: TextPart[] = [];
    let done = 0;
    for (const { index } of text.matchAll(START)) {
      const location = index < done ? undefined : this.#locationAt(text, index);
      if (!location) continue;
      parts.push(
        { text: text.slice(done, index) },
        { text: location, position: this.#positions.get(location) },
      );
      done = index + location.length;
    }
    return [...parts, { text: text.slice(done) }];
  }

  #locationAt(text: string, start: number): string | undefined {
    for (const length of this.#lengths) {
      const [location, end] = [text.slice(start, start + length), start + length];
      if (this.#positions.has(location) && END.test(text.slice(end, end + 2))) return location;
    }
    return undefined;
  }
}
