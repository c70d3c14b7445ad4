// What a Profile loads when it is first exported.
import { type CallFilter, choosesCalls } from '../analysis/select/call-filter';
import { onClock } from '../analysis/select/clock';
import {
  inCalls,
  inWindow,
  picksTags,
  type TagFilter,
  tagFiltersIn,
  withStacksOf,
} from '../analysis/select/filter';
import { measuring } from '../analysis/select/measured';
import { withPoolSamples } from '../analysis/select/pool-samples';
import { defaultClock, isCounted } from '../analysis/select/tally';
import { croppedToRange } from '../analysis/select/time-window';
import { ProfilerError } from '../base/errors';
import { optionError } from '../base/options';
import { encodeAs } from '../formats/export/index';
import { Exported } from '../formats/export/exported';
import { savePieces } from '../formats/save';
import { MEMORY_METRICS, type MemoryMetric, type MetricName } from '../profile/memory';
import type { Clock, ExchangeFormat, ProfileData } from '../profile/model';
import { canCount, defaultMetric } from '../profile/stream-metrics';
import { checkSuitsMetric } from '../query/filters';
import { withoutPatterns } from '../wire/without-text';

type ExportChoice = CallFilter &
  TagFilter & { readonly metric?: MetricName; readonly regexpPatterns?: boolean };

/** A .cpuprofile holds only time, and a .heapprofile only bytes: by default those in use, as V8's own does. */
function metricFor({ streams }: ProfileData, format: ExchangeFormat, asked?: MetricName): MetricName {
  const usual = defaultMetric(streams);
  const metric = asked ?? (format === 'heapprofile' && usual === 'time' ? 'retained' : usual);
  if (format === 'heapprofile' && metric === 'time')
    throw optionError(
      'A .heapprofile holds bytes, and no time. Choose the format cpuprofile, or another metric.',
    );
  if (format === 'cpuprofile' && metric !== 'time')
    throw optionError('A .cpuprofile holds time, and no bytes. For DevTools, choose the format heapprofile.');
  return metric;
}

function chosenOf(window: ProfileData, choice: ExportChoice): ProfileData {
  return withStacksOf(inCalls(window, choice), tagFiltersIn(choice));
}

function timeIn(
  all: ProfileData,
  format: ExchangeFormat,
  clock: Clock | undefined,
  choice: ExportChoice,
): ProfileData {
  const data = croppedToRange({ ...all, streams: onClock(measuring(all.streams, 'time'), clock) });
  // A .cpuprofile is one thread's timeline, which has no room for work that ran beside it.
  const countsPool = (clock ?? defaultClock(all.streams)) === 'cpu' && format !== 'cpuprofile';
  return chosenOf(countsPool ? withPoolSamples(data) : data, choice);
}

/** With `andOthers`, the streams of every other metric of memory that was measured follow those of this one. */
function bytesIn(
  all: ProfileData,
  metric: MemoryMetric,
  andOthers: boolean,
  choice: ExportChoice,
): ProfileData {
  const counting = (one: MemoryMetric) => chosenOf(inWindow(all, { metric: one }), choice);
  const data = counting(metric);
  const isMeasured = (other: MemoryMetric) => data.streams.every((stream) => canCount(stream, other));
  const others = MEMORY_METRICS.filter((other) => andOthers && other !== metric && isMeasured(other));
  return { ...data, streams: [...data.streams, ...others.flatMap((other) => counting(other).streams)] };
}

/** The pieces of a file that holds the samples which a report with this metric, clock and filter counts. */
export function exportPieces(
  all: ProfileData,
  format: ExchangeFormat,
  askedClock?: Clock,
  choice: ExportChoice = {},
): Iterable<Uint8Array> {
  const metric = metricFor(all, format, choice.metric);
  checkSuitsMetric({ metric, clock: askedClock });
  const clock = askedClock ?? defaultClock(all.streams);
  const chosen =
    metric === 'time'
      ? timeIn(all, format, askedClock, choice)
      : bytesIn(all, metric, format === 'pprof', choice);
  const data = choice.regexpPatterns ? chosen : withoutPatterns(chosen);
  const exported = new Exported(data, clock, (stream, row) => isCounted(stream, row, clock));
  if (!data.streams.some((stream) => stream.samples.kind.some((_, row) => exported.counts(stream, row)))) {
    const sample = metric === 'time' ? 'busy sample' : `sample of ${metric} bytes`;
    if (picksTags(choice)) {
      const causes = data.notices.filter(({ code }) => code === 'no-match').map(({ message }) => message);
      throw new ProfilerError(
        'ERR_PROFILER_OUTPUT',
        [`There is nothing to export: no ${sample} passes the filter.`, ...causes].join(' '),
      );
    }
    throw new ProfilerError(
      'ERR_PROFILER_OUTPUT',
      choosesCalls(data.streams, choice)
        ? 'There is nothing to export: no sample fell in such a call. `profiler calls` shows the names and their durations.'
        : `There is nothing to export: the profile has no ${sample}. Record while the program is working.`,
    );
  }
  return encodeAs(format, exported);
}

export function exportFile(
  data: ProfileData,
  path: string,
  format: ExchangeFormat,
  clock?: Clock,
  choice?: ExportChoice,
): void {
  savePieces(path, exportPieces(data, format, clock, choice));
}
