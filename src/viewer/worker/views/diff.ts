import { pathWithin } from '../../../analysis/diff/matching';
import type { AnyChange, SiteChange } from '../../../analysis/diff/result';
import type { RowSubject } from '../../../analysis/shares/grouping';
import {
  basisSentences,
  DEFAULT_ROWS,
  noiseSentences,
  noticesByPlace,
  positionOf,
  ratioPhrase,
  sectionsOf,
  unexplainedSentences,
  verdictSentence,
} from '../../../phrases/diff';
import { askDiff, selectSide } from '../../../query/diff';
import { type FilterLimit, unappliedNotices } from '../../../query/filters';
import { ARROWS, toneOf } from '../../changes';
import type { Look } from '../../flame/picture';
import { shown } from '../../names';
import { anyHolds, wantedBy } from '../../search';
import type { Asking } from '../asking';
import { topDown } from '../flame/boxes';
import { forestOf } from '../flame/forest';
import { pictureOfGraph } from '../flame/pictures';
import { Rows } from '../rows';

export type DiffAnswer = ReturnType<typeof diffView>;
type Side = 'before' | 'after';

const TESTED_ROWS = 15;
const OWN_PIDS: FilterLimit = {
  filters: ['pid'],
  reason: 'each run has processes of its own, so all of them are compared',
};

function comparisonOf({ profile, scope, state }: Asking) {
  const { runs, units } = profile.contents.comparison!;
  const { filters } = scope.samples;
  const isInEveryRun = [...runs.before, ...runs.after].every(({ streams }) =>
    streams.some(({ pid }) => pid === state.pid),
  );
  const choice = isInEveryRun ? filters : { ...filters, pid: undefined };
  const diff = scope.results.get('diff', () => askDiff(runs, { ...choice, units }));
  return { runs, choice, diff, unapplied: isInEveryRun ? [] : unappliedNotices(filters, OWN_PIDS) };
}

export function graphOfSide(asking: Asking, side: Side) {
  const {
    runs: { [side]: runs },
    choice,
    diff,
  } = comparisonOf(asking);
  return asking.scope.results.get(`graph ${side}`, () => {
    const { selection, included } = selectSide(runs, choice, diff);
    const rows = Rows.of(selection.data, 'site');
    // Runs of one side may have been in different folders.
    const folders = [...new Set(runs.map(({ streams }) => streams[0].cwd))];
    const keyOf = ({ file, line, column }: Pick<RowSubject, 'file' | 'line' | 'column'>) =>
      `${line}:${column}:${folders.reduce<string>((path, folder) => pathWithin(folder, path), file ?? '')}`;
    const changes = new Map(
      diff.sites.flatMap((site) => (site[side] ? [[keyOf(site[side]), site] as const] : [])),
    );
    const causes = new Set(diff.causes.flatMap((cause) => (cause[side] ? keyOf(cause[side]) : [])));
    const changeOf = (row: number) => changes.get(keyOf(rows.subjects[row]));
    const restyle = (look: Look, row: number): Look => {
      const site = changeOf(row);
      if (!site?.change) return { ...look, colour: 'unchanged', tint: 0 };
      return {
        ...look,
        colour: causes.has(keyOf(rows.subjects[row])) ? toneOf(site) : `${toneOf(site)}-pale`,
        tint: 0,
        words: [`${ARROWS[site.change]} ${look.words[0]}`, ratioPhrase(site)],
      };
    };
    const root = topDown(forestOf(selection, rows, {}), selection.tally.samples);
    const label = `All samples ${side}${included.length < runs.length ? `, in ${included.length} of ${runs.length} runs` : ''}`;
    return { selection, rows, root, restyle, changeOf, label };
  });
}

function changeList(
  asking: Asking,
  title: string,
  firstLimit: number,
  changes: readonly (SiteChange<AnyChange> | AnyChange)[],
) {
  return asking.listed(title, firstLimit, changes, (change) => {
    if (!('text' in change)) return { change };
    const site = { ...positionOf(change), text: change.text };
    // The page does not show the source from before the change.
    if (change.after) asking.linkToSource([site]);
    return { change, site };
  });
}

export function diffView(asking: Asking) {
  const { state, names } = asking;
  const { diff, unapplied } = comparisonOf(asking);
  const { onVerdict, others } = noticesByPlace(diff);
  const wanted = wantedBy(state.search, names);
  const textsOf = (site: SiteChange<AnyChange>) => [
    site.text ?? '',
    positionOf(site).function || '(anonymous)',
    names.location(positionOf(site)),
  ];
  const matching = diff.sites.filter((site) => !wanted || anyHolds(textsOf(site).map(shown), wanted));
  const flameOf = (side: Side) => {
    const graph = graphOfSide(asking, side);
    return pictureOfGraph(asking, side, graph, graph);
  };
  return {
    metric: diff.metric,
    total: diff.total,
    sides: { before: diff.before, after: diff.after },
    verdict: verdictSentence(diff),
    caveats: [...unapplied, ...onVerdict],
    paragraphs: [unexplainedSentences(diff), noiseSentences(diff), basisSentences(diff)].filter(
      (sentences) => sentences.length > 0,
    ),
    sections: sectionsOf(diff, { top: Infinity }).map(({ title, changes }) =>
      changeList(asking, title, DEFAULT_ROWS, changes),
    ),
    notices: others,
    flames: [flameOf('before'), flameOf('after')],
    testedCount: diff.sites.length,
    tested: changeList(asking, 'Every site tested', TESTED_ROWS, matching),
  };
}
