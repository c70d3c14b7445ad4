// Tells whether the two sides ran from two copies of one project, such as the base and the head of a pull request.
import { groupBy } from '../../base/sums';
import { ownerOf } from '../select/code-owner';
import type { AnyChange, SiteChange } from './result';
import { mapSides, type Sides } from './runs';

/** What is left of two paths without the ending that they share. Undefined if they share none, or all. */
function differingFolders(files: Sides<string>): Sides<string> | undefined {
  // Each part keeps the separator before it.
  const { before, after } = mapSides(files, (file) => file.split(/(?=[\\/])/));
  const { length } = before;
  while (before.length > 1 && after.length > 1 && before.at(-1) === after.at(-1)) {
    before.pop();
    after.pop();
  }
  const folders = { before: before.join(''), after: after.join('') };
  return before.length < length && folders.before !== folders.after ? folders : undefined;
}

/** The folder of each copy, as most of the paired sites show it. Undefined if both sides ran from one place. */
export function checkoutsOf(sites: readonly SiteChange<AnyChange>[]): Sides<string> | undefined {
  const files = sites.flatMap(({ before, after }) =>
    before && after ? { before: before.file, after: after.file } : [],
  );
  // If some of the program stayed where it was, then the rest was moved and not copied.
  if (files.some(({ before, after }) => before === after && ownerOf(after) === 'program')) return undefined;
  const candidates = files.flatMap((pair) => differingFolders(pair) ?? []);
  const [commonest] = [...groupBy(candidates, (folders) => JSON.stringify(folders)).values()].sort(
    (a, b) => b.length - a.length,
  ) as (Sides<string>[] | undefined)[];
  return commonest?.[0];
}
