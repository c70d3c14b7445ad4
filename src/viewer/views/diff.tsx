import { useMemo, useState } from 'preact/hooks';
import type { Change, Diff, SiteChange } from '../../analysis/diff/result';
import { count } from '../../base/numbers';
import { frameAt } from '../../html/opening';
import {
  closingSentences,
  differencePhrase,
  headline,
  movedPhrase,
  positionOf,
  ratioPhrase,
  sectionsOf,
  timesPhrase,
  totalSentence,
} from '../../phrases/diff';
import { askDiff } from '../../query/diff';
import { type FilterLimit, unappliedNotices } from '../../query/filters';
import { useReport } from '../context';
import { shown } from '../names';
import { LocationLink } from '../parts/code';
import { Search } from '../parts/controls';
import { NoticeList } from '../parts/notices';
import { cssPercent, WithInterval } from '../parts/numbers';
import { Heading, Prose } from '../parts/text';
import { logScale } from '../scale';
import { ARROWS, DiffFlames } from './diff-flame';

const ROWS_AT_A_TIME = 15;
const OWN_PIDS: FilterLimit = { filters: ['pid'], reason: 'each side has processes of its own' };
const RATIOS = logScale(1 / 8, 8);

/** The ratio's interval, either side of a line at no change. */
function RatioBar({ change: { ratio, ratioInterval } }: { change: Change }) {
  const [low, high] = [ratioInterval[0], ratioInterval[1] ?? Infinity].map((end) => RATIOS.place(end));
  return (
    <span class="ratio-bar" aria-hidden="true">
      <i
        class="whiskers"
        style={{ left: cssPercent(Math.min(low, 0.99)), right: cssPercent(1 - Math.max(high, 0.01)) }}
      />
      <i class="dot" style={{ left: cssPercent(RATIOS.place(ratio ?? Infinity)) }} />
    </span>
  );
}

function Changes({ title, sites, diff }: { title: string; sites: readonly SiteChange[]; diff: Diff }) {
  const { scope, names } = useReport();
  const [limit, setLimit] = useState(ROWS_AT_A_TIME);
  const verdictOf = ({ change }: Change) => {
    if (!change) return 'within noise';
    return `${ARROWS[change]} ${diff.runNoiseKnown ? change : change === 'slower' ? 'more time' : 'less time'}`;
  };
  return (
    <section class="card" aria-label={title}>
      <table class="rows changes">
        <thead>
          <tr>
            <th class="name">{title}</th>
            <th class="times">Before → after</th>
            <th class="difference">Change</th>
            <th class="ratio">Ratio</th>
          </tr>
        </thead>
        <tbody>
          {sites.slice(0, limit).map((site) => {
            const position = positionOf(site);
            const moved = movedPhrase(site, names);
            const name = shown(site.text ?? (position.function || '(anonymous)'));
            return (
              <tr class={`row ${site.change ?? ''}`}>
                <td class="name">
                  <div class="subject plain">
                    <div class="name">
                      <code title={name}>{name}</code>
                    </div>
                    <div class="where">
                      <LocationLink
                        at={position}
                        frame={site.after ? frameAt(scope.data, site.after) : undefined}
                      />
                      {site.text !== null && position.function !== '' && (
                        <span>in {shown(position.function)}</span>
                      )}
                      {moved && <span>({shown(moved)})</span>}
                    </div>
                  </div>
                </td>
                <td class="times">{timesPhrase(site)}</td>
                <td class="difference">
                  <b>{differencePhrase(site)}</b> <small>{verdictOf(site)}</small>
                </td>
                <td class="ratio">
                  <WithInterval phrase={ratioPhrase(site)} />
                  <RatioBar change={site} />
                </td>
              </tr>
            );
          })}
        </tbody>
      </table>
      {sites.length > limit && (
        <button class="more" onClick={() => setLimit(3 * limit)}>
          Show more of {count(sites.length)}
        </button>
      )}
    </section>
  );
}

export function DiffView() {
  const { profile, scope, state, names } = useReport();
  const { runs, units } = profile.contents.comparison!;
  const { filters } = scope.samples;
  const isOnBothSides = [runs.before, runs.after].every((side) =>
    side.some(({ streams }) => streams.some(({ pid }) => pid === state.pid)),
  );
  const choice = isOnBothSides ? filters : { ...filters, pid: undefined };
  const diff = scope.results.get('diff', () => askDiff(runs, { ...choice, units }));
  const matching = useMemo(() => {
    const wanted = state.search?.trim().toLowerCase() ?? '';
    const textsOf = (site: SiteChange) => [
      site.text ?? '',
      positionOf(site).function,
      names.location(positionOf(site)),
    ];
    return diff.sites.filter(
      (site) => !wanted || textsOf(site).some((text) => text.toLowerCase().includes(wanted)),
    );
  }, [diff, state.search]);
  return (
    <>
      <NoticeList
        notices={[...(isOnBothSides ? [] : unappliedNotices(filters, OWN_PIDS)), ...diff.notices]}
      />
      <Heading title="Before and after">
        {headline(diff)} Only a change beyond noise has colour, and the first lists are where changes begin.
      </Heading>
      <div class="stack">
        <div class={`card verdict ${diff.total.change ?? ''}`}>
          <h3>{totalSentence(diff)}</h3>
          <p class="muted">
            <Prose
              text={closingSentences(diff, (position) => names.location(position))
                .join(' ')
                .replace('those above', 'those listed first')}
            />
          </p>
        </div>
        {sectionsOf(diff, { top: Infinity }).map(({ title, causes }) => (
          <Changes key={title} title={title} sites={causes} diff={diff} />
        ))}
        <DiffFlames diff={diff} choice={choice} />
        {diff.sites.length > 0 && (
          <>
            <div class="toolbar">
              <span class="grow" />
              <Search />
            </div>
            <Changes title="Every site tested" sites={matching} diff={diff} />
          </>
        )}
      </div>
    </>
  );
}
