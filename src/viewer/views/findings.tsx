import type { ComponentChildren } from 'preact';
import type { Finding } from '../../analysis/findings/findings';
import { ownerOf } from '../../analysis/select/code-owner';
import type { Overview } from '../../analysis/views/overview';
import { count, percent } from '../../base/numbers';
import type { FindingSource, FindingsScreen } from '../../html/opening';
import { bottleneckSentences, remarksAround } from '../../phrases/bottleneck';
import { doesPoolReplaceFindings, isPoolFirst } from '../../phrases/pool';
import {
  labelPassage,
  periodSentences,
  stallPassage,
  trackedPassage,
  wholeRunSentences,
} from '../../phrases/run';
import { candidateDetails, detailsOf } from '../../phrases/finding-details';
import { gainPhrase, intervalPhrase, numberOf, textOf } from '../../phrases/sites';
import { startUpPassage } from '../../phrases/startup';
import { memoryMetricIn } from '../applied-filters';
import { useAnswer, usePage } from '../context';
import { processName, shown, threadName } from '../names';
import { Excerpt, LocationLink } from '../parts/code';
import { Toggle } from '../parts/controls';
import { ErrorBar, ShareCell, WithInterval } from '../parts/numbers';
import { DetailRows, OwnerTag, SiteTags } from '../parts/site-card';
import { Empty, Heading, NoSamples, Prose } from '../parts/text';
import { filterKey } from '../state';
import { Causes } from './causes';
import { ABOUT_LEAKS, Leaks } from './leaks';
import { PoolTable } from './pool';

const DETAIL_NAMES = {
  adds: 'Adds',
  from: 'Called from',
  loads: 'Loads',
  into: 'Spent in',
  time: 'Of which',
  runs: 'Runs',
};
const BYTE_DETAIL_NAMES = { ...DETAIL_NAMES, into: 'Made in', type: 'Types' };
const BYTES_NAMES = { allocated: 'Allocated', retained: 'Retained' };

interface CardProps {
  readonly finding: Finding;
  readonly number: string;
  readonly source: FindingSource;
  readonly overview: Overview;
}

const MOST_ORIGINS = 3;

/** The processes or threads that a finding ran in. Each links to its own findings. */
function Origins({ origins }: Pick<FindingSource, 'origins'>) {
  const { opening, href } = usePage();
  const isByProcess = opening.status.overview.processes > 1;
  return (
    <div class="origins">
      <dt>{isByProcess ? 'Process' : 'Thread'}</dt>
      <dd>
        {origins.slice(0, MOST_ORIGINS).map((origin, at) => (
          <>
            {at > 0 && ' · '}
            <a href={href(isByProcess ? { pid: origin.pid } : { thread: origin.threadId })}>
              {isByProcess ? processName(origin) : threadName(origin, false)}
            </a>
            {origins.length > 1 && ` ${percent(origin.fraction)}`}
          </>
        ))}
        {origins.length > MOST_ORIGINS && ` and ${count(origins.length - MOST_ORIGINS)} more`}
      </dd>
    </div>
  );
}

function FindingCard({ finding, number, source: { frame, excerpt, origins }, overview }: CardProps) {
  const { href } = usePage();
  const { site } = finding;
  const owner = ownerOf(site.file);
  const name = shown(textOf(site) ?? (site.function || '(anonymous)'));
  return (
    <li class="card finding">
      <div class="gain">
        <span
          class="rank"
          title={number.endsWith('=') ? 'Too close to a neighbour to put in order' : undefined}
        >
          {number.replace('.', '')}
        </span>
        <p class="share">
          <b>{percent(site.fraction)}</b> <small>{intervalPhrase(site)}</small>
        </p>
        <ErrorBar share={site} />
        <p class="speedup">
          <span class="muted">{overview.metric ? BYTES_NAMES[overview.metric] : 'Without it'}</span>{' '}
          <WithInterval phrase={gainPhrase(site, overview.speedupOf)} />
        </p>
      </div>
      <div class="about">
        <h3>
          <code title={name}>{name}</code>
          <SiteTags site={site} />
        </h3>
        <div class="where">
          <OwnerTag file={site.file} />
          <LocationLink at={site} frame={frame} />
          {site.function !== '' && site.text !== null && <span>in {shown(site.function)}</span>}
          <a class="aside" href={href({ view: 'sites', at: frame, nodeFrames: owner === 'node' })}>
            Callers and callees
          </a>
        </div>
        {excerpt.length > 0 && <Excerpt lines={excerpt} />}
        <dl class="details">
          <DetailRows
            detailsWith={(paths) => [
              ...candidateDetails(site, paths),
              ...detailsOf(finding, overview, paths),
            ]}
            names={overview.metric ? BYTE_DETAIL_NAMES : DETAIL_NAMES}
          />
          {origins.length > 0 && <Origins origins={origins} />}
        </dl>
      </div>
    </li>
  );
}

function Together({ findings, overview }: { findings: readonly Finding[]; overview: Overview }) {
  const title = overview.metric ? 'Together' : 'Fixed together';
  return (
    <section class="card together" aria-label={title}>
      <h3>{title}</h3>
      <ul class="measured">
        {findings.slice(1).map(({ joint }, index) => (
          <li>
            <div>
              <p class="muted">{index === 0 ? '1 and 2' : `1 to ${index + 2}`}</p>
              <WithInterval phrase={gainPhrase(joint, overview.speedupOf)} />
            </div>
            <ShareCell share={{ fraction: joint.fraction, interval: joint.interval }} />
          </li>
        ))}
      </ul>
    </section>
  );
}

function Sentences({
  title,
  texts = [],
  children,
}: {
  title: string;
  texts?: readonly string[];
  children?: ComponentChildren;
}) {
  if (texts.length === 0) return null;
  return (
    <section class="card sentences" aria-label={title}>
      <h3>{title}</h3>
      {texts.map((text) => (
        <p>
          <Prose text={text} />
        </p>
      ))}
      {children && <p>{children}</p>}
    </section>
  );
}

function LeaksFirst({ report: { memory }, leakSources = [] }: FindingsScreen) {
  const { opening, state, href } = usePage();
  if (opening.report.memory && state.kind) {
    return (
      <Heading title="Leaks">
        They cannot be narrowed to one kind. <a href={href({ view: 'memory' })}>See those of all kinds</a>
      </Heading>
    );
  }
  if (!memory) return null;
  const others = memory.leaks.length - leakSources.length;
  return (
    <>
      <Heading title="Leaks">
        {memory.leaks.length > 0 && `${ABOUT_LEAKS} `}
        <a href={href({ view: 'memory' })}>
          See {others > 0 && `${count(others)} more, `}live bytes over time and the largest allocators
        </a>
      </Heading>
      <Leaks account={memory} sources={leakSources} />
    </>
  );
}

function Findings({ report, sources }: FindingsScreen) {
  const { opening, state, names, href } = usePage();
  const { overview, comparison } = report;
  const findings = report.findings.slice(0, report.worthShowing);
  const mostlyWaited = comparison?.mostlyWaited ?? false;
  const { before, after } = remarksAround(report);
  const isAllPool = doesPoolReplaceFindings(report);
  const hidesFindings = mostlyWaited || isAllPool;
  if (overview.samples === 0 && !hidesFindings) return <NoSamples />;
  const { metric } = overview;
  const isAsOpened =
    filterKey(state) === '' && metric === memoryMetricIn(opening, { metric: opening.firstMetric });
  const hasTies = findings.some(({ rank }, index) => rank !== index + 1);
  return (
    <>
      {!isAllPool && (
        <Heading title="What to change">
          {metric
            ? `Each call’s share of the bytes ${metric}.`
            : 'Each call’s share of the time, and the gain from removing it.'}{' '}
          Brackets and whiskers are 95% intervals.
          {hasTies && ' Ties (=) are too close to put in order.'}
          {before.map((sentence) => (
            <b> {sentence}</b>
          ))}
        </Heading>
      )}
      <div class="with-aside">
        {mostlyWaited ? (
          <Empty title="The captured calls mostly waited">
            Their own code is too little of their time to explain it. See{' '}
            <a href={href({ view: 'calls' })}>what they waited for</a>.
          </Empty>
        ) : isAllPool ? (
          <Empty title="The thread mostly waits for the pool">
            Its own costs hardly matter. <a href={href({ clock: 'cpu' })}>Rank them with the pool’s</a>, by
            CPU time.
          </Empty>
        ) : findings.length === 0 ? (
          <Empty title={`No call site${state.nodeFrames ? '' : ' outside Node’s own code'} stands out`}>
            The <a href={href({ view: 'functions' })}>functions</a> and the{' '}
            <a href={href({ view: 'flame' })}>flame graph</a> show where the{' '}
            {metric ? 'bytes were allocated' : 'time went'}.
          </Empty>
        ) : (
          <ol class="findings">
            {findings.map((finding, index) => (
              <FindingCard
                finding={finding}
                number={numberOf(findings, index)}
                source={sources[index]}
                overview={overview}
              />
            ))}
          </ol>
        )}
        <div class="stack">
          {findings.length > 1 && <Together findings={findings} overview={overview} />}
          <Sentences title="Since the change" texts={isAsOpened ? opening.change : []}>
            <a href={href({ view: 'diff' })}>See what changed</a>
          </Sentences>
          <Sentences title="Start-up" texts={startUpPassage(report, names)?.sentences}>
            <a href={href({ to: report.startup?.endSeconds })}>See its findings</a>
          </Sentences>
          <Sentences title="Calls" texts={trackedPassage(report)?.sentences}>
            <a href={href({ view: 'calls' })}>See their durations and waits</a>
          </Sentences>
          <Sentences title="Stalls" texts={stallPassage(report, names)?.sentences}>
            <a href={href({ view: 'stalls' })}>See each stall</a>
          </Sentences>
          <Sentences title="Labels" texts={labelPassage(report)?.sentences}>
            <a href={href({ view: 'labels' })}>See them all, or choose one</a>
          </Sentences>
          <Causes rows={hidesFindings ? [] : report.causes} />
          <Sentences title="Worth knowing" texts={hidesFindings ? [] : after} />
          <Sentences
            title="The run as a whole"
            texts={[...periodSentences(report), ...wholeRunSentences(report)]}
          />
          <Toggle of="nodeFrames">Findings in Node’s own code too</Toggle>
        </div>
      </div>
    </>
  );
}

export function FindingsView() {
  const page = usePage();
  const screen = useAnswer<'findings'>();
  const { report } = screen;
  return (
    <>
      {bottleneckSentences(report, page.names).map((sentence) => (
        <p class="card bottleneck">{shown(sentence)}</p>
      ))}
      <LeaksFirst {...screen} />
      {isPoolFirst(report) && <PoolTable report={report} />}
      <Findings {...screen} />
      {!isPoolFirst(report) && <PoolTable report={report} />}
    </>
  );
}
