import { currentFolder } from '../base/current-folder';
import { isAbsolute, relative, sep } from 'node:path';
import type { FilePosition } from '../base/editor-urls';
import { printable, widthOf } from '../base/printable';
import { NamedLocations, type TextPart } from '../phrases/named-locations';
import type { Stream } from '../profile/model';
import { hyperlink, terminalUrls } from './hyperlinks';
import { LocalFiles } from './local-files';

/** What matters about the stream that a report goes to. */
export interface Output {
  readonly isTTY?: boolean;
  readonly columns?: number;
  hasColors?(): boolean;
}
const NARROWEST = 20;
const PIPE_COLUMNS = 120;
const STYLES = { bold: [1, 22], dim: [2, 22], yellow: [33, 39], cyan: [36, 39] } as const;

export type Style = keyof typeof STYLES;

/** Joins pieces into lines of at most `width`, breaking only between pieces. */
export function fill(pieces: readonly string[], width: number, separator = ' '): string[] {
  const lines: string[] = [];
  for (const piece of pieces) {
    const joined = lines.length > 0 ? lines[lines.length - 1] + separator + piece : undefined;
    if (joined !== undefined && widthOf(joined) <= width) lines[lines.length - 1] = joined;
    else lines.push(piece);
  }
  return lines;
}

function wantsColor(output: Output, env: NodeJS.ProcessEnv): boolean {
  if (env.NO_COLOR) return false;
  if (env.FORCE_COLOR !== undefined) return !['0', 'false'].includes(env.FORCE_COLOR);
  return output.isTTY === true && output.hasColors?.() === true;
}

/** The width, colours, links and working directory that a report is laid out for. */
export class Terminal {
  readonly columns: number;
  readonly #hasColor: boolean;
  readonly #locations = new NamedLocations();

  constructor(
    private readonly output: Output,
    private readonly env: NodeJS.ProcessEnv = process.env,
    private readonly cwd = currentFolder(),
  ) {
    const columns = (output.isTTY && output.columns) || Number.parseInt(env.COLUMNS ?? '') || PIPE_COLUMNS;
    this.columns = Math.max(NARROWEST, columns);
    this.#hasColor = wantsColor(output, env);
  }

  /** `util.styleText` would decide on colour again, by rules that differ between Node versions. */
  paint(style: Style, text: string): string {
    const [on, off] = STYLES[style];
    return this.#hasColor && text !== '' ? `\x1b[${on}m${text}\x1b[${off}m` : text;
  }

  /** Printable lines that fit. A word longer than a line, such as a path, stays whole. */
  wrap(text: string, indent = 0): string[] {
    return fill(this.words(printable(text)), this.columns - indent);
  }

  /** Splits at spaces, but not at those in a location, which could then not be clicked. */
  words(text: string): string[] {
    const words = [''];
    for (const part of this.#locations.split(text)) {
      const [first, ...rest] = part.position === undefined ? part.text.split(' ') : [part.text];
      words[words.length - 1] += first;
      for (const word of rest) words.push(word);
    }
    return words;
  }

  noteLocation(text: string, position: FilePosition): void {
    this.#locations.add(text, position);
  }

  /**
   * Makes links of the locations in finished text, if the terminal shows links and the files are here. As this comes
   * after the layout, links change no width.
   */
  *withLinks(pieces: Iterable<string>, streams: readonly Stream[]): Generator<string> {
    const urlOf = this.output.isTTY ? terminalUrls(this.env) : undefined;
    const files = new LocalFiles(streams, this.cwd);
    const linked = ({ text, position }: TextPart) => {
      const file = position && files.find(position.file);
      const url = file && urlOf?.({ ...position, file });
      return url ? hyperlink(text, url) : text;
    };
    for (const piece of pieces) yield urlOf ? this.#locations.split(piece).map(linked).join('') : piece;
  }

  /** A message with each path that is under the working directory made relative. */
  withShortPaths(message: string): string {
    if (this.cwd === '') return message;
    return [' ', '('].reduce((text, before) => text.replaceAll(before + this.cwd + sep, before), message);
  }

  /** Relative if under the working directory, so that it is short and still opens on a click. */
  path(file: string): string {
    const near = this.cwd !== '' && isAbsolute(file) ? relative(this.cwd, file) : '';
    return near === '' || near.split(sep)[0] === '..' || isAbsolute(near) ? file : near;
  }
}
