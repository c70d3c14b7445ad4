import { useState } from 'preact/hooks';
import type { AnyChange, ChangeCause, SiteChange } from '../../analysis/diff/result';
import type { SourceSite } from '../../analysis/shares/source-site';
import { count, plural } from '../../base/numbers';
import {
  COLLECTIONS_NAME,
  differencePhrase,
  movedPhrase,
  ratioPhrase,
  shownCallers,
  timesPhrase,
} from '../../phrases/diff';
import { locationOf } from '../../phrases/sites';
import { ARROWS, toneOf } from '../changes';
import { useAnswer, usePage } from '../context';
import { shown } from '../names';
import { Search } from '../parts/controls';
import { useLinkedText } from '../parts/editor-link';
import { NoticeList } from '../parts/notices';
import { cssPercent, WithInterval } from '../parts/numbers';
import { Prose } from '../parts/text';
import { logScale } from '../scale';
import type { DiffAnswer } from '../worker/views/diff';
import { DiffFlames } from './diff-flame';
import { SiteSubject } from './waits';

const RATIOS = logScale(1 / 8, 8);

/** The ratio's interval, either side of a line at no change. */
function RatioBar({ change: { ratio, ratioInterval } }: { change: AnyChange }) {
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

function ChangedSite({
  change,
  site,
}: {
  change: SiteChange<AnyChange> | ChangeCause<AnyChange>;
  site: SourceSite;
}) {
  const { names } = usePage();
  const { paths, linked } = useLinkedText();
  const moved = movedPhrase(change, names, useAnswer<'diff'>().sides);
  return (
    <SiteSubject site={site}>
      {moved && <span>({shown(moved)})</span>}
      {'callers' in change &&
        shownCallers(change).map((caller) => <span>from {linked(locationOf(caller, paths))}</span>)}
    </SiteSubject>
  );
}

function Changes({ list: { name: title, limit, length, items } }: { list: DiffAnswer['tested'] }) {
  const { unfold } = usePage();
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
          {items.map(({ change: one, site }) => (
            <tr class={`row ${toneOf(one)}`}>
              <td class="name">{site ? <ChangedSite change={one} site={site} /> : COLLECTIONS_NAME}</td>
              <td class="times">{timesPhrase(one)}</td>
              <td class="difference">
                <b>{differencePhrase(one)}</b>{' '}
                <small>{one.change ? `${ARROWS[one.change]} ${one.change}` : 'no clear change'}</small>
              </td>
              <td class="ratio">
                <WithInterval phrase={ratioPhrase(one)} />
                <RatioBar change={one} />
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      {length > limit && (
        <button class="more" onClick={() => unfold(title, 3 * limit)}>
          Show more of {count(length)}
        </button>
      )}
    </section>
  );
}

/** Folded, since most of these sites did not change. */
function TestedSites({ tested, testedCount }: DiffAnswer) {
  const { state } = usePage();
  const [isOpen, setOpen] = useState(state.search !== undefined);
  return (
    <details class="tested" open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>Look up any of the {plural(testedCount, 'site')} tested</summary>
      <div class="toolbar">
        <span class="grow" />
        <Search />
      </div>
      <Changes list={tested} />
    </details>
  );
}

export function DiffView() {
  const diff = useAnswer<'diff'>();
  return (
    <div class="stack">
      <div class={`card verdict ${toneOf(diff.total)}`}>
        <h2>{shown(diff.verdict)}</h2>
        {diff.caveats.map((notice) => (
          <NoticeList key={notice.message} notices={[notice]} />
        ))}
        {diff.paragraphs.map((sentences) => (
          <p class="muted">
            <Prose text={sentences.join(' ')} />
          </p>
        ))}
      </div>
      {diff.sections.map((list) => (
        <Changes key={list.name} list={list} />
      ))}
      <NoticeList notices={diff.notices} />
      <DiffFlames {...diff} />
      {diff.testedCount > 0 && <TestedSites {...diff} />}
    </div>
  );
}
