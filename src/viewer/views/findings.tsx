import type { ComponentChildren } from 'preact';
import type { Finding } from '../../analysis/findings/findings';
import { ownerOf, packageOf } from '../../analysis/select/code-owner';
import type { Overview } from '../../analysis/views/overview';
import { count, percent } from '../../base/numbers';
import type { FindingSource } from '../../html/opening';
import {
  labelPassage,
  periodSentences,
  stallPassage,
  trackedPassage,
  wholeRunSentences,
} from '../../phrases/run';
import { detailsOf, intervalPhrase, numberOf, speedupPhrase } from '../../phrases/sites';
import { usePage } from '../context';
import { CATEGORY_NAMES, processName, shown, threadName } from '../names';
import { Excerpt, LocationLink } from '../parts/code';
import { Toggle } from '../parts/controls';
import { ErrorBar, ShareCell, WithInterval } from '../parts/numbers';
import { Empty, Heading, NoSamples, Prose } from '../parts/text';
import { filterKey } from '../state';

/** The terminal's labels are short to fit a margin. */
const DETAIL_NAMES: Record<string, string | undefined> = {
  adds: 'Adds',
  from: 'Called from',
  into: 'Spent in',
  time: 'Of which',
  runs: 'Runs',
};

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
  const { names, href } = usePage();
  const { site } = finding;
  const owner = ownerOf(site.file);
  const name = shown(site.text ?? (site.function || '(anonymous)'));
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
          <span class="muted">Without it</span>{' '}
          <WithInterval phrase={speedupPhrase(site, overview.speedupOf)} />
        </p>
      </div>
      <div class="about">
        <h3>
          <code title={name}>{name}</code>
          {site.awaiting && <span class="tag">awaiting</span>}
        </h3>
        <div class="where">
          <span class="tag owner">
            <i class={`swatch ${owner}`} />
            <span>
              {owner === 'package' ? shown(packageOf(site.file) ?? 'Package') : CATEGORY_NAMES[owner]}
            </span>
          </span>
          <LocationLink at={site} frame={frame} />
          {site.function !== '' && site.text !== null && <span>in {shown(site.function)}</span>}
          <a class="aside" href={href({ view: 'sites', at: frame, nodeFrames: owner === 'node' })}>
            Callers and callees
          </a>
        </div>
        {excerpt.length > 0 && <Excerpt lines={excerpt} />}
        <dl class="details">
          {detailsOf(finding, overview, names).map(({ label, phrases, separator }) => (
            <div>
              <dt>{DETAIL_NAMES[label] ?? label.replace(/^./, (first) => first.toUpperCase())}</dt>
              <dd>{phrases.map(shown).join(separator)}</dd>
            </div>
          ))}
          {origins.length > 0 && <Origins origins={origins} />}
        </dl>
      </div>
    </li>
  );
}

function Together({ findings, overview }: { findings: readonly Finding[]; overview: Overview }) {
  return (
    <section class="card together" aria-label="Fixed together">
      <h3>Fixed together</h3>
      <ul class="measured">
        {findings.slice(1).map(({ joint }, index) => (
          <li>
            <div>
              <p class="muted">{index === 0 ? '1 and 2' : `1 to ${index + 2}`}</p>
              <WithInterval phrase={speedupPhrase(joint, overview.speedupOf)} />
            </div>
            <ShareCell share={joint} />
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

export function FindingsView() {
  const { opening, profile, state, names, href } = usePage();
  const { report, sources } = profile?.scope(state).findingsScreen(state.nodeFrames ?? false) ?? opening;
  const { overview, comparison } = report;
  const findings = report.findings.slice(0, report.worthShowing);
  const mostlyWaited = comparison?.mostlyWaited ?? false;
  const remarks = mostlyWaited ? [] : report.remarks;
  if (overview.samples === 0 && !mostlyWaited) return <NoSamples />;
  const isWhole = filterKey(state) === '';
  const hasTies = findings.some(({ rank }, index) => rank !== index + 1);
  return (
    <>
      <Heading title="What to change">
        Each call’s share of the time, and the gain from removing it. Brackets and whiskers are 95% intervals.
        {hasTies && ' Ties (=) are too close to put in order.'}
      </Heading>
      <div class="with-aside">
        {mostlyWaited ? (
          <Empty title="The captured calls mostly waited">
            Their own code is too little of their time to explain it. See{' '}
            <a href={href({ view: 'calls' })}>what they waited for</a>.
          </Empty>
        ) : findings.length === 0 ? (
          <Empty title={`No call site${state.nodeFrames ? '' : ' outside Node’s own code'} stands out`}>
            The <a href={href({ view: 'functions' })}>functions</a> and the{' '}
            <a href={href({ view: 'flame' })}>flame graph</a> show where the time went.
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
          <Sentences title="Since the change" texts={isWhole ? opening.change : []}>
            <a href={href({ view: 'diff' })}>See what changed</a>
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
          <Sentences title="Worth knowing" texts={remarks.map(({ message }) => message)} />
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
