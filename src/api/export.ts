// What a Profile loads when it is first exported.
import { type CallFilter, choosesCalls } from '../analysis/select/call-filter';
import { onClock } from '../analysis/select/clock';
import { type Filter, inCalls, withStacksOf } from '../analysis/select/filter';
import { defaultClock, isCounted } from '../analysis/select/tally';
import { croppedToRange } from '../analysis/select/time-window';
import { ProfilerError } from '../base/errors';
import { encodeAs } from '../formats/export/index';
import { Exported } from '../formats/export/exported';
import { savePieces } from '../formats/save';
import type { Clock, ExchangeFormat, ProfileData } from '../profile/model';
import { withoutPatterns } from '../wire/without-text';

type ExportChoice = CallFilter & Pick<Filter, 'label'> & { readonly regexpPatterns?: boolean };

/** The pieces of a file that holds the samples which a report with this clock and these calls counts. */
export function exportPieces(
  all: ProfileData,
  format: ExchangeFormat,
  askedClock?: Clock,
  choice: ExportChoice = {},
): Iterable<Uint8Array> {
  const clock = askedClock ?? defaultClock(all.streams);
  const measured = { ...all, streams: onClock(all.streams, askedClock) };
  const chosen = withStacksOf(inCalls(croppedToRange(measured), choice), { label: choice.label });
  const data = choice.regexpPatterns ? chosen : withoutPatterns(chosen);
  const exported = new Exported(data, clock, (stream, row) => isCounted(stream, row, clock));
  if (!data.streams.some((stream) => stream.samples.kind.some((_, row) => exported.counts(stream, row)))) {
    if (choice.label) {
      const causes = data.notices.filter(({ code }) => code === 'no-match').map(({ message }) => message);
      throw new ProfilerError(
        'ERR_PROFILER_OUTPUT',
        ['There is nothing to export: no busy sample passes the filter.', ...causes].join(' '),
      );
    }
    throw new ProfilerError(
      'ERR_PROFILER_OUTPUT',
      choosesCalls(data.streams, choice)
        ? 'There is nothing to export: no sample fell in such a call. `profiler calls` shows the names and their durations.'
        : 'There is nothing to export: the profile has no busy sample. Record while the program is working.',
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
