import type { CallSite } from '../analysis/shares/call-sites';
import type { Overview } from '../analysis/views/overview';
import { percent } from '../base/numbers';
import { clip, printable, widthOf } from '../base/printable';
import { LONGEST_NAME } from '../phrases/kinds';
import { candidateDetails, type Detail } from '../phrases/finding-details';
import { gainPhrase, intervalPhrase, locationOf, siteTags, textOf } from '../phrases/sites';
import type { Entry } from './layout';
import { fill, type Terminal } from './terminal';

export interface SiteRow {
  readonly site: CallSite;
  /** Stands before the share. */
  readonly number?: string;
  readonly details?: readonly Detail[];
  /** Whether a blank line parts it from the row before. */
  readonly isSetApart?: boolean;
}

const SHARE_WIDTH = '>99.9%'.length;
/** Below this many columns, details start at the margin. */
const NARROW = 60;

export function widest(texts: readonly string[]): number {
  return texts.reduce((most, text) => Math.max(most, widthOf(text)), 0);
}

/** Lays out sites for a terminal: the numbers and the call, where it is, and then any details. */
export class SiteRows {
  readonly #indent: string;

  constructor(private readonly terminal: Terminal) {
    this.#indent = ' '.repeat(terminal.columns < NARROW ? 2 : 4);
  }

  lines(rows: readonly SiteRow[], speedupOf: Overview['speedupOf']): string[] {
    const isNarrow = this.terminal.columns < NARROW;
    const column = (texts: string[], pad: 'padStart' | 'padEnd' = 'padEnd') => {
      const width = isNarrow ? 0 : widest(texts);
      return texts.map((text) => text[pad](width));
    };
    const numbers = column(
      rows.map(({ number }) => (number ? `${number} ` : '')),
      'padStart',
    );
    const shares = rows.map(
      ({ site }, row) => numbers[row] + percent(site.fraction).padStart(isNarrow ? 0 : SHARE_WIDTH - 2),
    );
    const intervals = column(rows.map(({ site }) => intervalPhrase(site)));
    const speedups = column(rows.map(({ site }) => gainPhrase(site, speedupOf)));
    const isInline = rows.every(({ site }, row) => {
      const room = this.terminal.columns - `${shares[row]} ${intervals[row]}  ${speedups[row]}  `.length;
      return room >= Math.min(textOf(site)?.length ?? 0, NARROW);
    });
    return rows.flatMap(({ site, details, isSetApart }, row) => [
      ...(isSetApart && row > 0 ? [''] : []),
      ...this.#headline(textOf(site) ?? '', shares[row], intervals[row], speedups[row], isInline),
      ...[...this.#place(site), ...(details ?? []).flatMap((detail) => this.#detail(detail))].map(
        (line) => this.#indent + line,
      ),
    ]);
  }

  entries(entries: readonly Entry[]): string[] {
    return entries.flatMap(({ number, amount, call, location, context, details }, index) => {
      const isInline =
        widthOf(`${number} ${amount}  `) + Math.min(widthOf(call), NARROW) <= this.terminal.columns;
      const below = [
        ...this.#placeLines(location, context),
        ...details.flatMap((detail) => this.#detail(detail)),
      ];
      const start = this.terminal.paint('bold', `${number} ${amount}`);
      const bold = (width: number) => this.terminal.paint('bold', clip(call, width));
      return [
        ...(index > 0 ? [''] : []),
        ...(isInline
          ? [`${start}  ${bold(this.terminal.columns - widthOf(`${number} ${amount}  `))}`]
          : [start, this.#indent + bold(this.#room)]),
        ...below.map((line) => this.#indent + line),
      ];
    });
  }

  get #room(): number {
    return this.terminal.columns - this.#indent.length;
  }

  #headline(text: string, share: string, interval: string, speedup: string, isInline: boolean): string[] {
    const { terminal } = this;
    const room = terminal.columns - `${share} ${interval}  ${speedup}  `.length;
    const start = `${terminal.paint('bold', share)} ${interval}  `;
    const call = (width: number) => terminal.paint('bold', clip(text, width));
    if (isInline) return [(start + speedup + '  ' + call(room)).trimEnd()];
    const fits = room + 2 + speedup.length - speedup.trimEnd().length >= 0;
    const numbers = fits ? [start + speedup] : [start, ...this.#indented(speedup.trimEnd())];
    return [...numbers, ...(text ? [this.#indent + call(this.#room)] : [])].map((line) => line.trimEnd());
  }

  #indented(text: string): string[] {
    return this.terminal.wrap(text, this.#indent.length).map((line) => this.#indent + line);
  }

  #place(site: CallSite): string[] {
    const words = [...siteTags(site), site.function ? `in ${site.function}` : ''];
    return [
      ...this.#placeLines(locationOf(site, this.terminal), words.join(' ').trim()),
      ...candidateDetails(site, this.terminal).flatMap((detail) => this.#detail(detail)),
    ];
  }

  /** The location is never cut, so that it can be clicked. */
  #placeLines(rawLocation: string, rawContext: string): string[] {
    const location = printable(rawLocation);
    const context = clip(rawContext, Math.min(this.#room, 2 * LONGEST_NAME));
    const link = this.terminal.paint('cyan', location);
    if (context === '') return [link];
    return widthOf(`${location} ${context}`) <= this.#room ? [`${link} ${context}`] : [link, context];
  }

  #detail({ label, phrases, separator }: Detail): string[] {
    const room = this.#room - label.length - 2;
    const mark = separator.trimStart();
    const pieces = phrases.flatMap((phrase, index) => {
      const piece = printable(index > 0 ? mark + phrase : phrase);
      return widthOf(piece) <= room ? piece : this.terminal.words(piece);
    });
    return fill(pieces, room).map((line, index) =>
      this.terminal.paint('dim', `${index === 0 ? `${label}:` : ' '.repeat(label.length + 1)} ${line}`),
    );
  }
}
