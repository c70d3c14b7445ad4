import type { RowSubject } from '../../analysis/shares/grouping';
import type { Category } from '../../html/activity';
import type { SiteInfo } from '../../profile/model';
import type { State } from '../state';
import type { Asking } from './asking';
import type { Rows } from './rows';

/** What the page needs to name a row, and to link to it. */
export interface NamedRow {
  readonly subject: RowSubject;
  readonly by: Rows['by'];
  /** The code of a site or a line. */
  readonly text: string | null;
  readonly category: Category;
  /** The frame whose source it leads to, if any. */
  readonly frame?: number;
  /** That frame's line. */
  readonly hottest?: Pick<RowSubject, 'file' | 'line' | 'column'>;
  /** Opens its row in a table. */
  readonly link?: State;
}

export function namedRow({ profile, scope }: Asking, rows: Rows, subject: RowSubject): NamedRow {
  const { by, data } = rows;
  const key = rows.keyOf(subject);
  if (key === undefined) return { subject, by, text: null, category: 'unknown' };
  const named = { subject, by, text: rows.textOf(key), category: rows.categoryOf(key) };
  // Links lead into the page's own profile, not into the one before a change.
  if (data.frames !== profile.contents.data.frames || subject.kind !== 'javascript') return named;
  const frame = scope.frameOf(rows, key);
  const site = data.sites[data.frames.site[frame]] as SiteInfo | undefined;
  const hottest = site && { file: site.file, line: site.line, column: null };
  return { ...named, frame, hottest, link: scope.linkToRow(rows, key) };
}
