import { count } from '../../base/numbers';
import { withoutRepeats } from '../../phrases/bottleneck';
import { minorNoticesLine } from '../../phrases/notices';
import { doesPoolReplaceFindings } from '../../phrases/pool';
import type { Notice } from '../../profile/model';
import { withoutUnapplied } from '../applied-filters';
import { useAnswer, usePage, useStatus } from '../context';
import { Prose } from './text';

const MOST_UNFOLDED = 4;

function Items({ notices }: { notices: readonly Notice[] }) {
  return (
    <ul>
      {notices.map(({ code, message }) => (
        <li data-code={code}>
          <Prose text={message} />
        </li>
      ))}
    </ul>
  );
}

/** Beside a picture, which needs the room, all but the first are folded. */
function Warnings({ notices }: { notices: readonly Notice[] }) {
  const { state } = usePage();
  const inSight = (state.view ?? 'findings') === 'findings' ? MOST_UNFOLDED : 1;
  if (notices.length === 0) return null;
  return (
    <aside class="notices" aria-label="Before you trust the numbers">
      <Items notices={notices.slice(0, inSight)} />
      {notices.length > inSight && (
        <details>
          <summary>{count(notices.length - inSight)} more</summary>
          <Items notices={notices.slice(inSight)} />
        </details>
      )}
    </aside>
  );
}

/** What to know before trusting the numbers. Minor notices are folded into one quiet line. */
export function NoticeList({ notices }: { notices: readonly Notice[] }) {
  const minorLine = minorNoticesLine(notices);
  return (
    <>
      <Warnings notices={notices.filter(({ minor }) => !minor)} />
      {minorLine && (
        <details class="minor-notices muted">
          <summary>{minorLine}</summary>
          <Items notices={notices.filter(({ minor }) => minor)} />
        </details>
      )}
    </>
  );
}

export function Notices() {
  const page = usePage();
  const answer = useAnswer<'findings'>();
  // That notice advises the CPU clock. The views that ignore the clock give the time without a CPU themselves.
  const ignoresClock = 'clock' in withoutUnapplied(page.state);
  const notices = useStatus().notices.filter(({ code }) => !(ignoresClock && code === 'crowded'));
  if ((page.state.view ?? 'findings') !== 'findings') return <NoticeList notices={notices} />;
  const { report } = answer;
  const shown = doesPoolReplaceFindings(report) ? [...report.notices, ...report.inputNotices] : notices;
  return <NoticeList notices={withoutRepeats(shown, report)} />;
}

/** The codes of the notices that the top of the page shows in full, and that a view need not repeat. */
export function useToldCodes(): ReadonlySet<string> {
  return new Set(useStatus().notices.flatMap(({ code, minor }) => (minor ? [] : code)));
}
