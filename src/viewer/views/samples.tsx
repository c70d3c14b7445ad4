import { count, size } from '../../base/numbers';
import { KIND_LABELS, STATE_LABELS, tierPhrase } from '../../phrases/kinds';
import { labelPhrases, spanPhrase } from '../../phrases/labels';
import { typeName } from '../../phrases/sites';
import { useAnswer, usePage, useStatus } from '../context';
import { shown, threadName } from '../names';
import { Subject } from '../parts/code';
import { Segments, ShowMoreOf, Toggle } from '../parts/controls';
import { Heading, NoSamples } from '../parts/text';
import { pageWithin } from '../state';
import type { AnswerIn } from '../worker/screen';

function Stack({
  stack: { sample, lines },
  of,
}: {
  stack: NonNullable<AnswerIn<'samples'>>['stack'];
  of: number;
}) {
  const { threads } = useStatus().overview;
  const facts = [
    threads.length > 1 && threadName(sample, true),
    sample.size === undefined
      ? `Running ${KIND_LABELS[sample.kind] ?? 'JavaScript'}`
      : `${shown(typeName(sample.type ?? null))} of ${size(sample.size)}`,
    tierPhrase(sample),
    STATE_LABELS[sample.state],
    ...labelPhrases(sample.labels).map(shown),
    sample.span && shown(spanPhrase(sample.span)),
  ];
  return (
    <section class="card sample" aria-label="The stack">
      <h3>{facts.filter(Boolean).join(' · ')}</h3>
      {lines.length === 0 && <p class="muted">This sample has no stack.</p>}
      <ol>
        {lines.items.map(({ frame, repeats, row }) => (
          <li>
            <span class="seen">{frame.seenIn !== null && frame.seenIn > 1 && `${frame.seenIn}/${of}`}</span>
            <Subject row={row}>
              {frame.awaiting && <span class="tag">awaiting</span>}
              {repeats > 1 && <span class="tag">{count(repeats)} deep</span>}
            </Subject>
          </li>
        ))}
      </ol>
      <ShowMoreOf list={lines} />
    </section>
  );
}

export function SamplesView() {
  const { state, names, go } = usePage();
  const { overview } = useStatus();
  const answer = useAnswer<'samples'>();
  if (!answer) return <NoSamples />;
  const { total, pages, page, pageSize, first, startsApart, samples, stack } = answer;
  // This counts from the address, since a second click can come before the answer to the first.
  const turn = (step: number) =>
    go((now) => {
      const within = (one: number) => pageWithin(one, pages, now.ordered);
      return { page: within(within(now.page ?? 1) + step), sample: undefined };
    });
  return (
    <>
      <Heading title="Raw samples">
        Whole stacks, innermost frame first, as if you had paused in a debugger. A mark such as 7/{pageSize}{' '}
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
        <div class="toolbar pager">
          <p class="muted" aria-live="polite">
            {state.ordered
              ? `${count(first + 1)}–${count(first + samples.length)}`
              : `Draw ${page}: ${samples.length}`}{' '}
            of {count(total)}
          </p>
          <button disabled={page === 1} onClick={() => turn(-1)}>
            Previous
          </button>
          <button disabled={pageWithin(page + 1, pages, state.ordered) === page} onClick={() => turn(1)}>
            Next
          </button>
        </div>
      </div>
      <div class="samples">
        <div class="card sample-list" role="radiogroup" aria-label="Samples">
          {samples.map(({ time, frame, isChosen }, index) => (
            <label>
              <input
                type="radio"
                name="sample"
                checked={isChosen}
                onChange={() => go({ sample: index }, 'replace')}
              />
              <span class="muted">{time === null ? index + 1 : `${time.toFixed(3)} s`}</span>
              <code>{frame ? shown(frame.text ?? '') || names.title(frame) : '(no stack)'}</code>
            </label>
          ))}
        </div>
        <Stack stack={stack} of={samples.length} />
      </div>
    </>
  );
}
