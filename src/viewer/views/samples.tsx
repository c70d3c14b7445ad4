import { useMemo } from 'preact/hooks';
import type { RawSample, SampledFrame } from '../../analysis/views/random-samples';
import { count, size } from '../../base/numbers';
import { originOf } from '../../html/activity';
import { KIND_LABELS, STATE_LABELS, tierPhrase } from '../../phrases/kinds';
import { labelPhrases } from '../../phrases/labels';
import { typeName } from '../../phrases/sites';
import { samplesInOrder } from '../../query/follow-ups';
import { useReport } from '../context';
import { shown, threadName } from '../names';
import { Subject } from '../parts/code';
import { Segments, Toggle } from '../parts/controls';
import { Heading, NoSamples } from '../parts/text';
import { Rows } from '../rows';

const PAGE_SIZE = 20;
const MOST_FRAMES = 1000;

const isInNode = (frame: SampledFrame) => frame.package === 'node:';

/** Direct recursion takes one line. */
function withRepeats(
  frames: readonly SampledFrame[],
  rows: Rows,
): { frame: SampledFrame; repeats: number }[] {
  const lines: { frame: SampledFrame; repeats: number }[] = [];
  for (const frame of frames) {
    const last = lines.at(-1);
    if (last && rows.keyOf(last.frame) === rows.keyOf(frame) && last.frame.awaiting === frame.awaiting)
      last.repeats++;
    else lines.push({ frame, repeats: 1 });
  }
  return lines;
}

function Stack({ sample, of }: { sample: RawSample; of: number }) {
  const { scope, state } = useReport();
  const rows = Rows.of(scope.data, 'site');
  const outsideNode = sample.frames.filter((frame) => !isInNode(frame));
  const showsAll = state.nodeFrames || !outsideNode.some(({ kind }) => kind === 'javascript');
  const lines = withRepeats(showsAll ? sample.frames : outsideNode, rows);
  const { threads } = scope.status.overview;
  const facts = [
    threads.length > 1 && threadName(sample, true),
    sample.size === undefined
      ? `Running ${KIND_LABELS[sample.kind] ?? 'JavaScript'}`
      : `${shown(typeName(sample.type ?? null))} of ${size(sample.size)}`,
    tierPhrase(sample),
    STATE_LABELS[sample.state],
    ...labelPhrases(sample.labels).map(shown),
  ];
  return (
    <section class="card sample" aria-label="The stack">
      <h3>{facts.filter(Boolean).join(' · ')}</h3>
      {lines.length === 0 && <p class="muted">This sample has no stack.</p>}
      <ol>
        {lines.slice(0, MOST_FRAMES).map(({ frame, repeats }) => (
          <li>
            <span class="seen">{frame.seenIn !== null && frame.seenIn > 1 && `${frame.seenIn}/${of}`}</span>
            <Subject rows={rows} label={frame}>
              {frame.awaiting && <span class="tag">awaiting</span>}
              {repeats > 1 && <span class="tag">{count(repeats)} deep</span>}
            </Subject>
          </li>
        ))}
      </ol>
      {lines.length > MOST_FRAMES && (
        <p class="muted">And {count(lines.length - MOST_FRAMES)} more callers.</p>
      )}
    </section>
  );
}

export function SamplesView() {
  const { scope, state, names, go } = useReport();
  const { data } = scope;
  const { overview } = scope.status;
  const total = Math.floor(overview.samples);
  const pages = Math.ceil(total / PAGE_SIZE);
  const page = Math.max(1, Math.min(state.page ?? 1, state.ordered || pages === 1 ? pages : Infinity));
  const first = (page - 1) * PAGE_SIZE;
  const samples = useMemo(
    () =>
      state.ordered
        ? samplesInOrder(scope.samples, first, PAGE_SIZE)
        : scope.ask('randomSamples', { count: PAGE_SIZE, seed: page }).samples,
    [scope, page, state.ordered],
  );
  if (samples.length === 0) return <NoSamples />;
  const chosen = samples.at(state.sample ?? 0) ?? samples[0];
  const turnTo = (next: number) => go({ page: next, sample: undefined });
  const startsApart = data.streams.some(
    ({ startedAt, series }) => !series && startedAt > originOf(data.streams),
  );
  return (
    <>
      <Heading title="Raw samples">
        Whole stacks, innermost frame first, as if you had paused in a debugger. A mark such as 7/{PAGE_SIZE}{' '}
        counts the samples on this page that have the same call.
        {overview.bytesPerHit &&
          ` There is one for each ${size(overview.bytesPerHit)}, so a large object may come up more than once.`}
        {startsApart && ' Times are from the start of each thread’s recording.'}
      </Heading>
      <div class="toolbar">
        <Segments
          label="Order"
          value={state.ordered ?? false}
          options={[
            [false, 'At random'],
            [true, 'In order'],
          ]}
          onChange={(ordered) => go({ ordered, page: undefined, sample: undefined })}
        />
        <Toggle of="nodeFrames">Node’s own code too</Toggle>
        <span class="grow" />
        <p class="muted" aria-live="polite">
          {state.ordered
            ? `${count(first + 1)}–${count(first + samples.length)}`
            : `Draw ${page}: ${samples.length}`}{' '}
          of {count(total)}
        </p>
        <button disabled={page === 1} onClick={() => turnTo(page - 1)}>
          Previous
        </button>
        <button disabled={page === pages && (state.ordered || pages === 1)} onClick={() => turnTo(page + 1)}>
          Next
        </button>
      </div>
      <div class="samples">
        <div class="card sample-list" role="radiogroup" aria-label="Samples">
          {samples.map((sample, index) => {
            const frame =
              sample.frames.find((one) => one.kind === 'javascript' && !isInNode(one)) ?? sample.frames.at(0);
            return (
              <label>
                <input
                  type="radio"
                  name="sample"
                  checked={sample === chosen}
                  onChange={() => go({ sample: index }, 'replace')}
                />
                <span class="muted">{sample.time === null ? index + 1 : `${sample.time.toFixed(3)} s`}</span>
                <code>{frame ? shown(frame.text ?? '') || names.title(frame) : '(no stack)'}</code>
              </label>
            );
          })}
        </div>
        <Stack sample={chosen} of={samples.length} />
      </div>
    </>
  );
}
