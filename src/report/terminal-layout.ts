import type { Finding } from '../analysis/findings/findings';
import type { CallSite } from '../analysis/shares/call-sites';
import type { Overview } from '../analysis/views/overview';
import type { FilePosition } from '../base/editor-urls';
import { clip, printable, widthOf } from '../base/printable';
import { briefDetailsOf, detailsOf } from '../phrases/finding-details';
import { numberOf } from '../phrases/sites';
import type { Canvas, Entry, Layout, Table } from './layout';
import { SiteRows, widest } from './site-rows';
import type { Terminal } from './terminal';

/** Deep rows give their depth as a number rather than leave a name less room than this. */
const ROOM_FOR_NAME = 36;

export class TerminalLayout implements Layout {
  constructor(private readonly terminal: Terminal) {}

  get canvas(): Canvas {
    return this.terminal;
  }

  path(file: string): string {
    return this.terminal.path(file);
  }

  noteLocation(text: string, position: FilePosition): void {
    this.terminal.noteLocation(text, position);
  }

  title(text: string): string[] {
    return this.terminal.wrap(text).map((line) => this.terminal.paint('bold', line));
  }

  heading(name: string, explanation: string): string[] {
    return [...this.title(name), ...this.note(explanation)];
  }

  note(text: string): string[] {
    return this.terminal.wrap(text).map((line) => this.terminal.paint('dim', line));
  }

  drawing(lines: readonly string[]): string[] {
    return [...lines];
  }

  command(purpose: string, text: string): string[] {
    return [...this.terminal.wrap(purpose), `  ${this.terminal.paint('cyan', printable(text))}`];
  }

  sentences(texts: readonly string[]): string[] {
    return texts.flatMap((text) => this.terminal.wrap(text));
  }

  warnings(texts: readonly string[]): string[] {
    return texts
      .map((text) => this.terminal.withShortPaths(text))
      .flatMap((text) =>
        this.terminal.wrap(text, 2).map((line, index) => `${index === 0 ? '!' : ' '} ${line}`),
      )
      .map((line) => this.terminal.paint('yellow', line));
  }

  findings(findings: readonly Finding[], overview: Overview, isBrief: boolean): string[] {
    const rows = findings.map((finding, index) => ({
      site: finding.site,
      number: numberOf(findings, index),
      details: (isBrief ? briefDetailsOf : detailsOf)(finding, overview, this, findings.slice(0, index)),
      isSetApart: !isBrief || finding.inside !== undefined,
    }));
    return new SiteRows(this.terminal).lines(rows, overview.speedupOf);
  }

  sites(sites: readonly CallSite[], overview: Overview): string[] {
    return new SiteRows(this.terminal).lines(
      sites.map((site) => ({ site })),
      overview.speedupOf,
    );
  }

  entries(entries: readonly Entry[]): string[] {
    return new SiteRows(this.terminal).entries(entries);
  }

  table({ headers, subject, rows }: Table): string[] {
    if (rows.length === 0) return [];
    const { terminal } = this;
    // Shares line up on their percent signs.
    const columns = headers.map((header, column) => {
      const cells = rows.map(({ numbers }) => numbers[column].split(' '));
      const shareWidth = widest(cells.map(([share]) => share));
      const texts = [
        header,
        ...cells.map(([share, ...rest]) => [share.padStart(shareWidth), ...rest].join(' ')),
      ];
      const width = widest(texts);
      return texts.map((text) => text.padEnd(width));
    });
    const numbersAt = (line: number) => columns.map((texts) => `${texts[line]}  `).join('');
    const margin = numbersAt(0).length;
    const deepest = Math.max(2, terminal.columns - margin - ROOM_FOR_NAME);
    const step = rows.every(({ depth }) => 2 * depth <= deepest) ? 2 : 1;
    const lines = rows.flatMap(({ depth, name, location }, row) => {
      const indent =
        step * depth <= deepest ? ' '.repeat(step * depth) : `${depth} `.padStart(deepest + 1, '·');
      const room = terminal.columns - margin - indent.length;
      const [label, place] = [clip(name, Math.max(room, ROOM_FOR_NAME / 2)), printable(location)];
      const [start, link] = [numbersAt(row + 1) + indent, terminal.paint('cyan', place)];
      const both = [label, place].filter(Boolean);
      if (both.length < 2 && widthOf(both.join('')) <= room) return [start + label + link];
      if (widthOf(both.join('  ')) <= room) return [`${start}${label}  ${link}`];
      const under = Math.max(0, Math.min(margin + indent.length + 2, terminal.columns - widthOf(place)));
      return [(start + label).trimEnd(), ...(place ? [' '.repeat(under) + link] : [])];
    });
    return [terminal.paint('dim', numbersAt(0) + subject), ...lines];
  }
}
