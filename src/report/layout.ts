import type { Finding } from '../analysis/findings/findings';
import type { CallSite } from '../analysis/shares/call-sites';
import type { Overview } from '../analysis/views/overview';
import { minorNoticesLine } from '../phrases/notices';
import type { Detail } from '../phrases/finding-details';
import type { Paths } from '../phrases/sites';
import type { Notice } from '../profile/model';
import type { Style } from './terminal';

const NOTICES_PER_CODE = 3;

export interface TableRow {
  /** One for each header. */
  readonly numbers: readonly string[];
  readonly depth: number;
  readonly name: string;
  readonly location: string;
}

export interface Table {
  readonly headers: readonly string[];
  /** The header over the names. */
  readonly subject: string;
  readonly rows: readonly TableRow[];
}

/** One numbered item about a place in the code, such as a leak. */
export interface Entry {
  readonly number: string;
  readonly amount: string;
  readonly call: string;
  readonly location: string;
  readonly context: string;
  readonly details: readonly Detail[];
}

/** The room and the colours that a drawing in text has. */
export interface Canvas {
  readonly columns: number;
  paint(style: Style, text: string): string;
}

/** Turns the parts of a report into lines, for a terminal or as Markdown. All text that it is given is raw. */
export interface Layout extends Paths {
  readonly canvas: Canvas;
  title(text: string): string[];
  /** A heading, and a sentence on how to read what follows. */
  heading(name: string, explanation: string): string[];
  sentences(texts: readonly string[]): string[];
  warnings(texts: readonly string[]): string[];
  /** Brief ones have no details but what is inside them. */
  findings(findings: readonly Finding[], overview: Overview, isBrief: boolean): string[];
  sites(sites: readonly CallSite[], overview: Overview): string[];
  entries(entries: readonly Entry[]): string[];
  table(table: Table): string[];
  /** Lines drawn on the canvas. They hold no text from a profile. */
  drawing(lines: readonly string[]): string[];
  /** Small print. */
  note(text: string): string[];
  /** Text to paste, which is never wrapped, and what it is for. */
  command(purpose: string, text: string): string[];
}

function messagesOf(notices: readonly Notice[], perCode: number): string[] {
  return [...new Set(notices.map((notice) => notice.code))].flatMap((code) => {
    const messages = notices.filter((notice) => notice.code === code).map((notice) => notice.message);
    const more = messages.length - perCode;
    // There is at most one for each target that was typed.
    return more > 1 && code !== 'target'
      ? [...messages.slice(0, perCode), `${more} more like that are in the --json report.`]
      : messages;
  });
}

/** The notices that could change what the reader concludes. */
export function warningLines(
  notices: readonly Notice[],
  layout: Layout,
  perCode = NOTICES_PER_CODE,
): string[] {
  return layout.warnings(
    messagesOf(
      notices.filter(({ minor }) => !minor),
      perCode,
    ),
  );
}

/** One line for all the other notices. */
export function minorLines(notices: readonly Notice[], layout: Layout): string[] {
  const line = minorNoticesLine(notices);
  return line === undefined ? [] : layout.note(`${line} See "notices" in --json.`);
}

export function noticeLines(notices: readonly Notice[], layout: Layout): string[] {
  return [...warningLines(notices, layout), ...minorLines(notices, layout)];
}

/** A report from its blocks of lines, with a blank line between them. */
export function joinBlocks(blocks: readonly (readonly string[])[]): string {
  const texts = blocks.map((lines) => lines.join('\n').replace(/^\n/, ''));
  return `${texts.filter((text) => text !== '').join('\n\n')}\n`;
}
