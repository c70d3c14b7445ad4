// The verdict on leaks, as the first screen and the Memory view both give it.
import type { Leak } from '../../analysis/memory/leaks';
import type { MemoryAccount } from '../../analysis/memory/memory-account';
import type { SiteSource } from '../../html/opening';
import { leakDetails, leakRateParts, memorySiteName, noLeakSentences } from '../../phrases/memory';
import { usePage } from '../context';
import { shown } from '../names';
import { Excerpt, LocationLink } from '../parts/code';
import { NoticeList } from '../parts/notices';
import { ErrorBar } from '../parts/numbers';
import { DetailRows, OwnerTag } from '../parts/site-card';
import type { State } from '../state';

/** A leak's links lead to the bytes that are still alive, since it may take no time at all. */
const RETAINED: State = { metric: 'retained', clock: undefined, kind: undefined };

interface CardProps {
  readonly leak: Leak;
  readonly rank: number;
  readonly source: SiteSource;
  /** The rate that fills the bar. */
  readonly full: number;
}

function LeakCard({ leak, rank, source: { frame, excerpt }, full }: CardProps) {
  const { href } = usePage();
  const { site } = leak;
  const name = shown(memorySiteName(site));
  const { amount, interval, per } = leakRateParts(leak);
  const table = site.line === null ? 'functions' : 'sites';
  return (
    <li class="card finding leak">
      <div class="gain">
        <span class="rank">{rank}</span>
        <p class="rate">
          <b>{amount}</b> <small>{interval}</small> <span>{per}</span>
        </p>
        <ErrorBar share={{ fraction: leak.bytesPerSecond, interval: leak.interval }} full={full} />
      </div>
      <div class="about">
        <h3>
          <code title={name}>{name}</code>
        </h3>
        <div class="where">
          <OwnerTag file={site.file} />
          <LocationLink
            at={{ ...site, line: site.line ?? site.functionLine }}
            frame={site.line === null ? undefined : frame}
            filters={RETAINED}
          />
          {site.function !== '' && site.text !== null && <span>in {shown(site.function)}</span>}
          <a class="aside" href={href({ ...RETAINED, view: table, by: undefined, at: frame })}>
            Callers and callees
          </a>
        </div>
        {excerpt.length > 0 && <Excerpt lines={excerpt} />}
        <dl class="details">
          <DetailRows detailsWith={(paths) => leakDetails(leak, paths)} />
        </dl>
      </div>
    </li>
  );
}

/** Shows as many leaks as there are sources. */
export function Leaks({ account, sources }: { account: MemoryAccount; sources: readonly SiteSource[] }) {
  const { leaks, notices } = account;
  const full = Math.max(...leaks.map(({ interval }) => interval[1]));
  return (
    <section class="leaks" aria-label="Leaks">
      {notices.map((notice) => (
        <NoticeList key={notice.message} notices={[notice]} />
      ))}
      {leaks.length === 0 ? (
        noLeakSentences(account).map((sentence) => <p class="card no-leak">{sentence}</p>)
      ) : (
        <ol class="findings">
          {sources.map((source, index) => (
            <LeakCard leak={leaks[index]} rank={index + 1} source={source} full={full} />
          ))}
        </ol>
      )}
    </section>
  );
}

export const ABOUT_LEAKS = 'The calls whose surviving bytes keep growing, and how fast, with 95% intervals.';
