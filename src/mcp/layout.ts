// The terminal's report, for a reader that has no screen. Nothing is wrapped, and no width is measured.
import type { Finding } from '../analysis/findings/findings';
import type { CallSite } from '../analysis/shares/call-sites';
import type { Overview } from '../analysis/views/overview';
import { printable } from '../base/printable';
import { briefDetailsOf, candidateDetails, detailsOf } from '../phrases/finding-details';
import { gainPhrase, locationOf, numberOf, sharePhrase, siteTags, textOf } from '../phrases/sites';
import type { Canvas, Entry, Table } from '../report/layout';
import { Terminal } from '../report/terminal';
import { TerminalLayout } from '../report/terminal-layout';

const DRAWING_COLUMNS = 60;
const DEEPEST_INDENT = 30;
const LONGEST_NAME = 120;

/** Leaves room on a line for the location that follows the name. */
export function shortened(name: string): string {
  return name.length > LONGEST_NAME ? `${name.slice(0, LONGEST_NAME)}…` : name;
}

/** A paragraph stays on one line, so that a huge name in it is cut, and does not fill page after page. */
export class AgentTerminal extends Terminal {
  constructor() {
    super({}, {});
  }

  override wrap(text: string): string[] {
    return [printable(text)];
  }
}

/** It also notes what it has laid out, for the conclusion and for the list of what is left out. */
export class AgentLayout extends TerminalLayout {
  readonly headings = new Set<string>();
  /** Each with the heading that was last before it. */
  readonly tables: (Table & { readonly heading: string })[] = [];
  #lastHeading = '';

  constructor() {
    super(new AgentTerminal());
  }

  override get canvas(): Canvas {
    return { columns: DRAWING_COLUMNS, paint: (_, text) => text };
  }

  override title(text: string): string[] {
    const lines = super.title(text);
    this.headings.add((this.#lastHeading = lines[0]));
    return lines;
  }

  override findings(findings: readonly Finding[], overview: Overview, isBrief: boolean): string[] {
    return this.entries(
      findings.map((finding, index) => {
        const entry = this.#entryOf(finding.site, overview);
        const details = (isBrief ? briefDetailsOf : detailsOf)(
          finding,
          overview,
          this,
          findings.slice(0, index),
        );
        return { ...entry, number: numberOf(findings, index), details: [...entry.details, ...details] };
      }),
    );
  }

  override sites(sites: readonly CallSite[], overview: Overview): string[] {
    return this.entries(sites.map((site) => this.#entryOf(site, overview)));
  }

  override entries(entries: readonly Entry[]): string[] {
    return entries
      .flatMap(({ number, amount, call, location, context, details }) => [
        `${number} ${amount}  ${shortened(call)}`.trim(),
        `   ${location} ${shortened(context)}`.trimEnd(),
        ...details.map(({ label, phrases, separator }) => `   ${label}: ${phrases.join(separator)}`),
      ])
      .map(printable);
  }

  /** A row stays on one line, however deep or long it is. */
  override table(table: Table): string[] {
    const { headers, subject, rows } = table;
    if (rows.length === 0) return [];
    this.tables.push({ ...table, heading: this.#lastHeading });
    const widths = headers.map((header, at) =>
      rows.reduce((most, { numbers }) => Math.max(most, numbers[at].length), header.length),
    );
    const lineOf = (cells: readonly string[], ...words: string[]) =>
      printable([...cells.map((cell, at) => cell.padEnd(widths[at])), ...words.filter(Boolean)].join('  '));
    return [
      lineOf(headers, subject),
      ...rows.map(({ numbers, depth, name, location }) => {
        const indent = depth <= DEEPEST_INDENT ? '  '.repeat(depth) : `(depth ${depth}) `;
        return lineOf(numbers, indent + shortened(name), location);
      }),
    ];
  }

  #entryOf(site: CallSite, { speedupOf }: Overview): Entry {
    return {
      number: '-',
      amount: `${sharePhrase(site)}  ${gainPhrase(site, speedupOf)}`,
      call: textOf(site) ?? '',
      location: locationOf(site, this),
      context: [...siteTags(site), ...(site.function ? [`in ${site.function}`] : [])].join(' '),
      details: candidateDetails(site, this),
    };
  }
}
