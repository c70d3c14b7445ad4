// Our own samples say whether the thread was on a CPU. Another tool's file measures only the clocks that it names.
import { ProfilerError } from '../../base/errors';
import type { Clock, Stream } from '../../profile/model';
import { isImported } from '../../profile/unknowns';

const LACKS: Record<Clock, string> = {
  cpu: 'does not tell CPU time from time spent blocked',
  wall: 'holds only CPU time, and no time spent blocked',
};

/** The streams that measure a clock which was asked for. Throws if an imported file did not measure it. */
export function onClock(streams: readonly Stream[], clock: Clock | undefined): readonly Stream[] {
  if (clock === undefined) return streams;
  return streams.map((stream) => {
    if (!isImported(stream) || stream.clock === clock) return stream;
    if (stream.cpuColumn) return stream.cpuColumn;
    throw new ProfilerError(
      'ERR_PROFILER_INVALID_OPTION',
      `The imported ${stream.engine} file ${LACKS[clock]}. Leave out --clock ${clock}, or record with \`profiler run\`, which measures both.`,
    );
  });
}
