import type { Finding } from '../analysis/findings/findings';
import type { CallSite } from '../analysis/shares/call-sites';
import type { Overview } from '../analysis/views/overview';
import { clip } from '../base/printable';
import { briefDetailsOf, detailsOf } from '../phrases/finding-details';
import {
  candidatePhrases,
  gainPhrase,
  locationOf,
  numberOf,
  type Paths,
  sharePhrase,
  siteTags,
  textOf,
} from '../phrases/sites';
import type { Canvas, Entry, Layout, Table } from './layout';
import { codeSpan, escapeMarkdown, markdownTable } from './markdown';

const LONGEST_CODE = 100;
/** Room for a histogram with a column for each bucket. */
const DRAWING_COLUMNS = 124;

export class MarkdownLayout implements Layout {
  readonly canvas: Canvas = { columns: DRAWING_COLUMNS, paint: (_, text) => text };

  constructor(private readonly paths: Paths) {}

  path(file: string): string {
    return this.paths.path(file);
  }

  title(text: string): string[] {
    return [`## ${escapeMarkdown(text.replace(/^== /, ''))}`];
  }

  heading(name: string, explanation: string): string[] {
    return [`### ${escapeMarkdown(name)}`, '', escapeMarkdown(explanation)];
  }

  sentences(texts: readonly string[]): string[] {
    return texts.flatMap((text, index) => [...(index > 0 ? [''] : []), escapeMarkdown(text)]);
  }

  note(text: string): string[] {
    return ['', escapeMarkdown(text)];
  }

  drawing(lines: readonly string[]): string[] {
    return ['```text', ...lines, '```'];
  }

  command(purpose: string, text: string): string[] {
    return [`- ${escapeMarkdown(purpose)} ${codeSpan(text)}`];
  }

  warnings(texts: readonly string[]): string[] {
    return texts.flatMap((text) => ['', `> ${escapeMarkdown(text)}`]);
  }

  findings(findings: readonly Finding[], overview: Overview, isBrief: boolean): string[] {
    return findings.flatMap((finding, index) => {
      const { site } = finding;
      const tie = numberOf(findings, index).endsWith('=') ? ' (=)' : '';
      const item = `${index + 1}. `;
      const details = (isBrief ? briefDetailsOf : detailsOf)(
        finding,
        overview,
        this,
        findings.slice(0, index),
      ).map(({ label, phrases, separator }) => `${label}: ${codeSpan(phrases.join(separator))}`);
      return [
        `${item}**${sharePhrase(site)}**${tie}, ${gainPhrase(site, overview.speedupOf)} ${this.#call(site)}`.trimEnd(),
        ...[this.#place(site), ...details].map((line) => `${' '.repeat(item.length)}- ${line}`),
      ];
    });
  }

  sites(sites: readonly CallSite[], { speedupOf, metric }: Overview): string[] {
    const rows = sites.map((site) => [
      sharePhrase(site),
      gainPhrase(site, speedupOf),
      this.#call(site),
      this.#place(site),
    ]);
    return rows.length > 0 ? markdownTable(['share', metric ?? 'gain', 'call', 'where'], rows, 2) : [];
  }

  entries(entries: readonly Entry[]): string[] {
    return entries.flatMap(({ number, amount, call, location, context, details }) => [
      `${number} **${amount}** ${codeSpan(clip(call, LONGEST_CODE))}`.trimEnd(),
      ...[
        `${codeSpan(location)} ${escapeMarkdown(clip(context, LONGEST_CODE))}`.trimEnd(),
        ...details.map(({ label, phrases, separator }) => `${label}: ${codeSpan(phrases.join(separator))}`),
      ].map((line) => `${' '.repeat(number.length)} - ${line}`),
    ]);
  }

  table({ headers, subject, rows }: Table): string[] {
    const where = rows.some(({ location }) => location !== '') ? ['where'] : [];
    const cells = rows.map(({ numbers, depth, name, location }) => [
      ...numbers.map(escapeMarkdown),
      '&ensp;'.repeat(depth) + codeSpan(clip(name, LONGEST_CODE)),
      ...where.map(() => codeSpan(location)),
    ]);
    return rows.length > 0 ? markdownTable([...headers, subject, ...where], cells, headers.length) : [];
  }

  #call(site: CallSite): string {
    return codeSpan(clip(textOf(site) ?? '', LONGEST_CODE));
  }

  #place(site: CallSite): string {
    const inFunction = site.function && `in ${codeSpan(clip(site.function, LONGEST_CODE))}`;
    const mayBe = candidatePhrases(site, this).join(' · ');
    return [
      codeSpan(locationOf(site, this)),
      ...siteTags(site),
      inFunction,
      mayBe && `(may be ${codeSpan(mayBe)})`,
    ]
      .filter(Boolean)
      .join(' ');
  }
}
