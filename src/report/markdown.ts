// GitHub-flavoured Markdown in which text from a profile stays text.
import { printable } from '../base/printable';

/**
 * Prose. GitHub finds `@user` and `#12` after it has rendered the text, so a backslash does not stop it. A zero-width
 * space keeps a package's scope from notifying a user of that name, and a number from linking to an issue.
 */
export function escapeMarkdown(text: string): string {
  return printable(text)
    .replace(/[\\`*_[\]<>&~#$!]/g, '\\$&')
    .replace(/@|#(?=\d)/g, '$&&#8203;');
}

export function codeSpan(text: string): string {
  if (text === '') return '';
  const safe = printable(text);
  const longestRun = (safe.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  const fence = '`'.repeat(longestRun + 1);
  return longestRun > 0 ? `${fence} ${safe} ${fence}` : fence + safe + fence;
}

/** Cells are Markdown already. The first `numeric` columns are aligned right. */
export function markdownTable(
  headers: readonly string[],
  rows: readonly (readonly string[])[],
  numeric = 0,
): string[] {
  const line = (cells: readonly string[]) =>
    `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return [
    line(headers),
    line(headers.map((_, column) => (column < numeric ? '--:' : '---'))),
    ...rows.map(line),
  ];
}
