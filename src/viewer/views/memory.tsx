// Leaks, live bytes over time, the largest allocators, and how much of the process's memory the samples explain.
import type { MemorySite } from '../../analysis/memory/blame';
import type { MemoryAccount } from '../../analysis/memory/memory-account';
import type { Resident } from '../../analysis/memory/resident';
import { picksTags } from '../../analysis/select/filter';
import { duration, percent, size, sizeWithin } from '../../base/numbers';
import { allocationSentence, memorySiteName, residentSentence } from '../../phrases/memory';
import type { MemoryMetric } from '../../profile/memory';
import type { Notice } from '../../profile/model';
import { useAnswer, usePage } from '../context';
import { shown } from '../names';
import { LocationLink } from '../parts/code';
import { NoticeList } from '../parts/notices';
import { cssPercent, WithInterval } from '../parts/numbers';
import { Empty, Heading, Legend, Swatch, Widen } from '../parts/text';
import { ABOUT_LEAKS, Leaks } from './leaks';
import { LiveChart } from './live-chart';

const isAboutFilters = ({ code }: Notice) => code === 'unapplied-filter';

/** Its location leads to the source, shaded by `metric`. */
function MemorySubject({ site, metric }: { site: MemorySite; metric: MemoryMetric }) {
  const { frames } = usePage().screen;
  const name = shown(memorySiteName(site));
  return (
    <div class="subject plain">
      <div class="name">
        <code title={name}>{name}</code>
      </div>
      <div class="where">
        <LocationLink
          at={{ ...site, line: site.line ?? site.functionLine }}
          frame={frames.get(site)}
          filters={{ metric, clock: undefined, kind: undefined }}
        />
        {site.text !== null && site.function !== '' && <span>in {shown(site.function)}</span>}
      </div>
    </div>
  );
}

function Allocators({ account, onMore }: { account: MemoryAccount; onMore?: () => void }) {
  const hasCosts = account.collectionMs !== null;
  return (
    <section class="card" aria-label="Largest allocators">
      <table class="rows allocators">
        <thead>
          <tr>
            <th class="name">Call</th>
            <th class="total">Share</th>
            <th class="amount">Bytes</th>
            <th class="last">Survives</th>
            {hasCosts && <th class="last">Collecting</th>}
          </tr>
        </thead>
        <tbody>
          {account.allocators.map(
            ({ site, bytes, bytesInterval, fraction, survivingFraction, collectionMs }) => (
              <tr class="row">
                <td class="name">
                  <MemorySubject site={site} metric="allocated" />
                </td>
                <td class="total" data-label="Share">
                  <span class="share-cell">
                    <b class="share">{percent(fraction)}</b>
                    <span class="bar" aria-hidden="true">
                      <i class="fill" style={{ width: cssPercent(fraction) }} />
                    </span>
                  </span>
                </td>
                <td class="amount" data-label="Bytes">
                  <WithInterval phrase={sizeWithin(bytes, bytesInterval)} />
                </td>
                <td class="last" data-label="Survives">
                  {percent(survivingFraction)}
                </td>
                {collectionMs !== null && (
                  <td class="last" data-label="Collecting">
                    {duration(collectionMs)}
                  </td>
                )}
              </tr>
            ),
          )}
        </tbody>
      </table>
      {onMore && (
        <button class="more" onClick={onMore}>
          Show more
        </button>
      )}
    </section>
  );
}

function ResidentMemory({ resident }: { resident: Resident }) {
  const { residentBytes, sampledBytes, sampledOffHeapBytes } = resident;
  const parts = [
    { colour: 'band-0', name: 'Sampled, on the heap', bytes: sampledBytes - sampledOffHeapBytes },
    { colour: 'band-1', name: 'Sampled, in buffers', bytes: sampledOffHeapBytes },
    { colour: 'band-rest', name: 'Not explained', bytes: residentBytes - sampledBytes },
  ].filter(({ bytes }) => bytes > 0);
  return (
    <section class="card resident" aria-label="Resident memory">
      {sampledBytes <= residentBytes && (
        <>
          <div class="parts" aria-hidden="true">
            {parts.map(({ colour, bytes }) => (
              <i class={colour} style={{ width: cssPercent(bytes / residentBytes) }} />
            ))}
          </div>
          <Legend of={[]}>
            {parts.map(({ colour, name, bytes }) => (
              <Swatch of={colour}>{`${name}: ${size(bytes)}`}</Swatch>
            ))}
          </Legend>
        </>
      )}
      <p>{residentSentence(resident)}</p>
    </section>
  );
}

export function MemoryView() {
  const { opening, state, href, unfold } = usePage();
  const answer = useAnswer<'memory'>();
  if (!answer) {
    return (
      <Empty title="No allocations were recorded in that time or thread">
        <Widen />
      </Empty>
    );
  }
  const { top, account, origin, leakSources } = answer;
  const { live, allocators, collectionMs, resident, notices } = account;
  const linkTo = (metric: MemoryMetric) => href({ view: 'flame', metric, clock: undefined, kind: undefined });
  return (
    <>
      <NoticeList notices={notices.filter(isAboutFilters)} />
      <Heading title="Leaks">{ABOUT_LEAKS}</Heading>
      <Leaks
        account={{ ...account, notices: notices.filter((notice) => !isAboutFilters(notice)) }}
        sources={leakSources}
      />
      <Heading title="Live bytes">
        What collections left alive of each call’s bytes. Old garbage counts until a full collection finds it.
        Drag to choose a range of time. <a href={linkTo('retained')}>See the stacks of what is retained</a>
      </Heading>
      {live.bytes.some(Boolean) ? (
        <LiveChart
          live={live}
          origin={origin}
          subjectOf={(site) => <MemorySubject site={site} metric="retained" />}
        />
      ) : (
        <p class="card muted">No sampled object lived through a collection.</p>
      )}
      <Heading title="Largest allocators">
        {allocationSentence(account)}{' '}
        {collectionMs === null
          ? 'The time in collections cannot be divided by label or span.'
          : 'Each call’s part of that time is estimated from the bytes that survive.'}{' '}
        <a href={linkTo('allocated')}>See the stacks of what was allocated</a>
      </Heading>
      {allocators.length > 0 && (
        <Allocators
          account={account}
          onMore={allocators.length === top ? () => unfold('allocators', 3 * top) : undefined}
        />
      )}
      <Heading title="Resident memory">
        {resident
          ? opening.status.overview.processes > 1 && `Of process ${resident.pid}, the largest that is chosen.`
          : picksTags(state)
            ? 'It cannot be divided by label or span.'
            : 'It is measured at full collections, and there was none.'}
      </Heading>
      {resident && <ResidentMemory resident={resident} />}
    </>
  );
}
