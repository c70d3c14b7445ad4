// Tells of scripts whose positions are not surely those of the user's files. Most are other people's packages with a
// few samples, so a script gets a notice of its own only if it could change what the reader concludes.
import { plural } from '../../base/numbers';
import { NONE, type Notice, type SourceFault } from '../../profile/model';
import { ownerOf } from '../select/code-owner';
import { Occurrences } from '../shares/occurrences';
import type { Selection } from '../shares/selection';
import { loadingNodes } from './loading';

/** A report names the program's own calls for all the time under them. */
const NOTABLE_SHARE_OF_PROGRAM = 0.01;
/** A report names a place in a package mostly for the time spent right there. For loading, it names the import. */
const NOTABLE_SELF_SHARE_OF_PACKAGE = 0.05;
const MOST_NAMED = 3;

interface WeighedFault extends SourceFault {
  readonly hits: number;
  readonly isNotable: boolean;
}

/** The faults of the selected samples' scripts. The notable ones come first, and then those with the most samples. */
function weighed(faults: readonly SourceFault[], selection: Selection): WeighedFault[] {
  const { data, tree, totals, tally, facts } = selection;
  const faultOfFrame = new Int32Array(data.frames.site.length).fill(NONE);
  const faultOfSite = new Int32Array(data.sites.length).fill(NONE);
  faults.forEach(({ frames }, fault) => {
    for (const frame of frames) {
      faultOfFrame[frame] = fault;
      if (data.frames.site[frame] !== NONE) faultOfSite[data.frames.site[frame]] = fault;
    }
  });
  const hits = new Occurrences(tree, faultOfFrame, faults.length).hits(totals);
  const selfHits = new Float64Array(faults.length);
  const loading = loadingNodes(selection);
  tree.nodeOfRow.forEach((node, row) => {
    const site = node === NONE || loading.has(node) ? NONE : facts.selfSite[node];
    if (site !== NONE && faultOfSite[site] !== NONE) selfHits[faultOfSite[site]] += tally.weight[row];
  });
  return faults
    .map((fault, index) => ({
      ...fault,
      hits: hits[index],
      isNotable:
        ownerOf(fault.file) === 'program'
          ? hits[index] >= NOTABLE_SHARE_OF_PROGRAM * tally.samples
          : selfHits[index] >= NOTABLE_SELF_SHARE_OF_PACKAGE * tally.samples,
    }))
    .filter((fault) => fault.hits > 0)
    .sort((a, b) => Number(b.isNotable) - Number(a.isNotable) || b.hits - a.hits);
}

function filesOf(faults: readonly WeighedFault[]): string {
  const files = new Set(faults.map(({ file }) => file));
  const named = [...new Set(faults.flatMap(({ file, isNotable }) => (isNotable ? file : [])))].slice(
    0,
    MOST_NAMED,
  );
  const others = files.size - named.length;
  return new Intl.ListFormat('en-GB').format(others > 0 ? [...named, plural(others, 'other file')] : named);
}

/** One cause, such as a loader or a deploy, changes many files. So all the files of a kind share one notice. */
const MISMATCH_MESSAGES = {
  rewritten: (files: string) =>
    `The code that ran differs from ${files} on disk, and no source map explains it. Positions there are ` +
    'approximate: each was matched to the file by its calls and names, or else is marked "(generated)".',
  edited: (files: string) =>
    `The code that ran differs from ${files}, which changed on disk during the recording. ` +
    'Positions there are those of the code that ran.',
};

export function sourceNotices(selection: Selection): Notice[] {
  const { sourceFaults } = selection.data;
  if (!sourceFaults?.length) return [];
  const faults = weighed(sourceFaults, selection);
  const notices: Notice[] = [];
  const told = new Set<SourceFault>();
  for (const [kind, messageOf] of Object.entries(MISMATCH_MESSAGES)) {
    const ofKind = faults.filter((fault) => fault.kind === kind);
    if (!ofKind.some(({ isNotable }) => isNotable)) continue;
    notices.push({ code: 'changed-code', message: messageOf(filesOf(ofKind)) });
    for (const fault of ofKind) told.add(fault);
  }
  for (const fault of faults
    .filter(({ kind, isNotable }) => kind === 'map' && isNotable)
    .slice(0, MOST_NAMED)) {
    notices.push({ code: 'source-map', message: fault.message });
    told.add(fault);
  }
  const rest = faults.filter((fault) => !told.has(fault));
  if (rest.length === 0) return notices;
  const scripts = plural(
    new Set(rest.map(({ file }) => file)).size,
    told.size > 0 ? 'other script' : 'script',
  );
  const message = `Positions in ${scripts} may be those of generated code, for want of a usable source map.`;
  return [...notices, { code: 'source-map', message, minor: true }];
}
