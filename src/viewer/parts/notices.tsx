import { count } from '../../base/numbers';
import type { Notice } from '../../profile/model';
import { usePage, useStatus } from '../context';
import { Prose } from './text';

const MOST_UNFOLDED = 4;

/** What to know before trusting the numbers. Beside a picture, which needs the room, all but the first are folded. */
export function NoticeList({ notices }: { notices: readonly Notice[] }) {
  const { state } = usePage();
  const item = ({ code, message }: Notice) => (
    <li data-code={code}>
      <Prose text={message} />
    </li>
  );
  const inSight = (state.view ?? 'findings') === 'findings' ? MOST_UNFOLDED : 1;
  if (notices.length === 0) return null;
  return (
    <aside class="notices" aria-label="Before you trust the numbers">
      <ul>{notices.slice(0, inSight).map(item)}</ul>
      {notices.length > inSight && (
        <details>
          <summary>{count(notices.length - inSight)} more</summary>
          <ul>{notices.slice(inSight).map(item)}</ul>
        </details>
      )}
    </aside>
  );
}

export function Notices() {
  return <NoticeList notices={useStatus().notices} />;
}
