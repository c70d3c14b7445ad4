// A diff pairs the sites of an edited file by reading all of it, and a page holds only parts of files.
// So Node pairs the sites, and the page gives each pair a made-up call that no other site has.
import { mapSides, rowsOf, Run, type RunInput, type Sides } from '../analysis/diff/runs';
import { NONE, type ProfileData } from '../profile/model';

/** For each side and each of the page's models, a number for each site. Partners have the same number. */
export type Partners = Sides<readonly Int32Array[]>;

/** `runs` must still have all their text. */
export function partnersOf(runs: Sides<readonly RunInput[]>, models: readonly ProfileData[]): Partners {
  // With the wall clock and no filter, every site that a reader can choose takes part.
  const rows = rowsOf(mapSides(runs, (inputs) => inputs.map((run) => new Run(run, 'wall', {}, 1))));
  return mapSides(runs, (inputs, side) => {
    const numbers = models.map(({ sites }) => new Int32Array(sites.length).fill(NONE));
    inputs.forEach(({ data }, run) => {
      const own = numbers[models.indexOf(data)];
      rows.forEach(({ sites }, row) => {
        if (sites[side][run] !== NONE) own[sites[side][run]] = row;
      });
    });
    return numbers;
  });
}

/** The model for one side of a diff. The calls that a reader sees are still the real ones. */
export function withMadeUpCalls(
  model: ProfileData,
  numbers: Int32Array,
  side: keyof Sides<unknown>,
): ProfileData {
  const sites = model.sites.map((site, row) => {
    // A diff matches the text before an arrow wherever in it the site stands.
    const call = `${numbers[row]}=>`;
    // Equal files would be matched by position instead.
    const file = side === 'before' ? call : `${call} `;
    return { ...site, fileText: () => file, extent: () => ({ start: 0, end: call.length }) };
  });
  return { ...model, sites };
}
