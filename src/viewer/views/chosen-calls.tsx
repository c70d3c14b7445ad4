// The calls in a range of durations, beside the typical ones.
import { useRef, useState } from 'preact/hooks';
import type { CallComparison } from '../../analysis/calls/comparison';
import { picksTags } from '../../analysis/select/filter';
import { percent } from '../../base/numbers';
import { comparisonSentences, comparisonTitle, onlyWaitedSentence } from '../../phrases/calls';
import type { DurationRange } from '../../profile/duration-range';
import { usePage } from '../context';
import { FlameGraph } from '../flame/graph';
import { shown } from '../names';
import { LocationLink } from '../parts/code';
import { ShareCell } from '../parts/numbers';
import { Empty, Widen } from '../parts/text';
import { filterKey } from '../state';
import type { UntilCommand } from '../worker/until-command';
import type { ChosenCallsAnswer } from '../worker/views/calls';
import { FlameLegend, ZoomOut } from './flame';
import { SiteSubject, Waits, WaitsHaveNoLabels } from './waits';

/** A function in which a site's samples end is named from this share of them. */
const NOTABLE_BELOW = 0.25;

function Command({ text, advice }: UntilCommand) {
  const code = useRef<HTMLElement>(null);
  const [copied, setCopied] = useState<string>();
  const copy = async () => {
    // Where the clipboard is refused, the text is at least ready for the reader's own keys.
    getSelection()?.selectAllChildren(code.current!);
    await navigator.clipboard.writeText(text);
    setCopied(text);
  };
  return (
    <div class="command">
      <span class="muted">To capture another such call</span>
      <code ref={code}>{text}</code>
      <button onClick={() => void copy().catch(() => undefined)}>
        {copied === text ? 'Copied' : 'Copy'}
      </button>
      <p class="muted">{advice}</p>
    </div>
  );
}

function Sites({ comparison, label }: { comparison: CallComparison; label: string }) {
  const { frames } = usePage().screen;
  return (
    <table class="rows compared">
      <thead>
        <tr>
          <th class="name">Call, by what it adds</th>
          <th class="total">{label} calls</th>
          {comparison.typical && <th class="self">Typical calls</th>}
        </tr>
      </thead>
      <tbody>
        {comparison.sites.map((site) => (
          <tr class="row">
            <td class="name">
              <SiteSubject site={site}>
                {site.typical && !site.differs && <span>(not clearly different)</span>}
              </SiteSubject>
              {site.below
                .filter(({ hits }) => hits >= NOTABLE_BELOW * site.chosen.hits)
                .map((step) => (
                  <div class="where below">
                    › {percent(step.hits / comparison.chosen.samples)} in{' '}
                    <span>{shown(step.function || '(anonymous)')}</span>
                    <LocationLink at={step} frame={frames.get(step)} />
                  </div>
                ))}
            </td>
            <td class="total" data-label={label}>
              <ShareCell share={site.chosen} />
            </td>
            {comparison.typical && (
              <td class="self" data-label="Typical">
                {site.typical ? <ShareCell share={site.typical} /> : <span class="muted">no sample</span>}
              </td>
            )}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function CallsFlame({ title, picture }: ChosenCallsAnswer['flames'][number]) {
  return (
    <section aria-label={`Flame graph of ${title.toLowerCase()}`}>
      <h4>{title}</h4>
      {picture ? (
        <FlameGraph picture={picture} mostRows={16} />
      ) : (
        <Empty title="No sample fell in these calls">
          They ran for too short a time. A higher rate may catch them.
        </Empty>
      )}
    </section>
  );
}

export function ChosenCalls({ answer, range }: { answer: ChosenCallsAnswer; range?: DurationRange }) {
  const { state, href } = usePage();
  const { comparison, label, flames, hasAwaiting } = answer;
  const { chosen, typical } = comparison;
  const command = answer.command && <Command {...answer.command} />;
  if (comparison.names.length === 0) {
    return (
      <section class="card chosen-calls" aria-label="Chosen calls">
        <h3 data-followed={range && true}>
          {range ? 'No call took that long' : shown(comparisonTitle(comparison))}
        </h3>
        {range && (
          <p class="muted">
            Drag across the bars, or{' '}
            <a href={href({ shortest: undefined, longest: undefined })}>see all calls</a>.
          </p>
        )}
        {command}
      </section>
    );
  }
  const isFiltered = filterKey(state) !== '';
  const hasWaits = chosen.waiting !== null && !picksTags(state);
  if (isFiltered && chosen.samples === 0 && !hasWaits) {
    return (
      <section class="card chosen-calls" aria-label="Chosen calls">
        <h3 data-followed={range && true}>No sample of such a call passes the filters</h3>
        <p class="muted">
          <Widen />
        </p>
        {command}
      </section>
    );
  }
  return (
    <>
      <section class="card chosen-calls" aria-label="Chosen calls">
        <h3 data-followed={range && true}>{shown(comparisonTitle(comparison))}</h3>
        <p class="muted">
          {comparisonSentences(comparison).join(' ')}
          {isFiltered && ' These samples pass every filter.'}
        </p>
        {comparison.onlyWaited && chosen.waiting && (
          <p class="conclusion">
            {hasWaits
              ? onlyWaitedSentence(chosen.waiting)
              : 'Under all labels together, these calls only waited, so no site is to blame.'}
          </p>
        )}
        {comparison.mostlyWaited && !comparison.onlyWaited && (
          <p class="muted">
            The calls that only waited are not to blame, so their sites are left out of this table.
          </p>
        )}
        {comparison.sites.length > 0 && <Sites comparison={comparison} label={label} />}
        {command}
      </section>
      <div class="card">
        <div class="spread">
          <div class="toolbar">
            <p class="muted">
              Each box calls those below it. Width is the share of those calls’ running time.
            </p>
            <ZoomOut />
          </div>
          <FlameLegend hasAwaiting={hasAwaiting} />
        </div>
        <div class="side-by-side">
          {flames.map((flame) => (
            <CallsFlame {...flame} />
          ))}
        </div>
      </div>
      <div class="side-by-side">
        {chosen.waiting && !hasWaits && <WaitsHaveNoLabels />}
        {chosen.waiting && hasWaits && (
          <Waits title={`Running and waiting, in ${label.toLowerCase()} calls`} waiting={chosen.waiting} />
        )}
        {typical?.waiting && !picksTags(state) && (
          <Waits title="Running and waiting, in typical calls" waiting={typical.waiting} />
        )}
      </div>
    </>
  );
}
