// Durations of tracked calls: a histogram for each name, and what the calls in a range of it did.
import type { NamedCalls } from '../../analysis/calls/summary';
import { picksTags } from '../../analysis/select/filter';
import { plural, tidy } from '../../base/numbers';
import { outlierSentence, quantileName } from '../../phrases/calls';
import { parseRange } from '../../profile/duration-range';
import { useAnswer, usePage } from '../context';
import { shown } from '../names';
import { Choice, Segments } from '../parts/controls';
import { NoticeList, useToldCodes } from '../parts/notices';
import { RangeFields } from '../parts/range-fields';
import { Empty, Heading, Legend, Swatch, Widen } from '../parts/text';
import { Captures, Figures, knownQuantiles } from './call-figures';
import { ChosenCalls } from './chosen-calls';
import { Histogram } from './histogram';
import { Waits, WaitsHaveNoLabels } from './waits';

const ANY_DURATION = { shortest: undefined, longest: undefined };
/** In milliseconds: over thirty years. */
const LONGEST_TO_TYPE = { value: 1e12, message: 'No call can take that long.' };
/** The notices that say which filters the histogram does not apply. They are never folded. */
const ABOUT_FILTERS = ['unapplied-filter', 'whole-files'];

function Remarks({ named }: { named: NamedCalls }) {
  const { href } = usePage();
  const slow = named.slowRange === null ? undefined : parseRange(named.slowRange, 'The slow calls').lowMicros;
  const approximate = knownQuantiles(named)
    .filter((one) => one.approximate)
    .map(quantileName);
  const caveats = [
    approximate.length > 0 &&
      `The intervals of ${approximate.join(', ')} take calls to be independent, and are too narrow if slow ones come together.`,
    named.open > 0 &&
      `${plural(named.open, 'call')} had not ended, and ${named.open === 1 ? 'is' : 'are'} left out.`,
    !named.histogram.exact && 'Counts of neighbouring buckets are approximate.',
  ];
  return (
    <div class="remarks">
      <p>
        {outlierSentence(named)}{' '}
        {slow !== undefined && (
          <a href={href({ shortest: slow, longest: undefined, zoom: undefined })}>
            Why were the slow calls slow?
          </a>
        )}
      </p>
      <p class="muted">{caveats.filter(Boolean).join(' ')}</p>
    </div>
  );
}

export function CallsView() {
  const { state, go } = usePage();
  const { scale = 'linear', shortest, longest } = state;
  const answer = useAnswer<'calls'>();
  const told = useToldCodes();
  if (!answer) {
    return (
      <Empty title="No tracked call was made">
        Nothing that was tracked ran in the threads and the time that are chosen. <Widen />
      </Empty>
    );
  }
  const { captures, notices, names, named, range, chosen } = answer;
  const [inMs, inMicros] = [1e-3, 1e3].map(
    (factor) => (value: number | undefined) => (value === undefined ? undefined : tidy(factor * value)),
  );
  return (
    <>
      {notices.map((notice) => ABOUT_FILTERS.includes(notice.code) && <NoticeList notices={[notice]} />)}
      <NoticeList notices={notices.filter(({ code }) => !told.has(code) && !ABOUT_FILTERS.includes(code))} />
      <Heading title="Durations">
        Each bar counts the calls that took that long. Drag across the bars to see what those calls did that
        typical ones did not.
      </Heading>
      <div class="toolbar">
        <Choice
          label="Tracked name"
          value={names.find(({ name }) => name === named.name)!.place}
          options={names.map((one) => [one.place, `${shown(one.name)}  ·  ${plural(one.count, 'call')}`])}
          onChange={(name) => go({ name, ...ANY_DURATION, zoom: undefined })}
        />
        <Segments
          label="Scale"
          value={scale}
          options={[
            ['linear', 'Linear'],
            ['log', 'Log'],
          ]}
          onChange={(value) => go({ scale: value })}
        />
        <span class="grow" />
        {range && (
          <button class="link" onClick={() => go(ANY_DURATION)}>
            Clear the range
          </button>
        )}
        <RangeFields
          what="duration"
          unit="ms"
          values={[inMs(shortest), inMs(longest)]}
          limits={[named.shortestMs ?? 0, named.longestMs ?? 0]}
          most={LONGEST_TO_TYPE}
          onChange={(low, high) => go({ shortest: inMicros(low), longest: inMicros(high), zoom: undefined })}
        />
      </div>
      <div class="stack">
        <section class="card durations" aria-label="Histogram">
          <div class="spread">
            <Figures stats={named} />
            <Legend of={[]}>
              {captures.length > 1 && <Swatch of="first">Capture 1</Swatch>}
              {captures.length > 1 && (
                <Swatch of="second">{captures.length > 2 ? 'Later captures' : 'Capture 2'}</Swatch>
              )}
              {Boolean(named.outliers?.count) && <Swatch of="outlier">Outliers</Swatch>}
            </Legend>
          </div>
          {named.count > 0 && (
            <Histogram
              named={named}
              chosen={range}
              onChoose={(low, high) => go({ shortest: low, longest: high, zoom: undefined })}
            />
          )}
          <Remarks named={named} />
          {captures.length > 1 && <Captures named={named} captures={captures} />}
        </section>
        {chosen ? (
          <ChosenCalls answer={chosen} range={range} />
        ) : (
          named.waiting &&
          (picksTags(state) ? (
            <WaitsHaveNoLabels />
          ) : (
            <Waits title="Running and waiting, in all calls" waiting={named.waiting} />
          ))
        )}
      </div>
    </>
  );
}
