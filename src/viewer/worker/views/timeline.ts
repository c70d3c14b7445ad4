import { groupStreams } from '../../../analysis/select/usage';
import { activityOf, originOf, type Range } from '../../../html/activity';
import type { Stream } from '../../../profile/model';
import { streamsAsFiltered, streamsOnMetric } from '../../../query/follow-ups';
import { packLayout } from '../../flame/packed-layout';
import type { Picture } from '../../flame/picture';
import type { Asking } from '../asking';
import { lookOfKey, looksIn, sizeOfChart } from '../flame/pictures';
import { stackChart, stacksByColumn } from '../flame/stack-chart';
import { Rows } from '../rows';

const TRACKS_AT_A_TIME = 12;

interface Thread {
  /** Its place among all threads, which no filter changes. */
  readonly track: number;
  readonly streams: readonly Stream[];
}

const nameOf = ({ track, streams: [{ pid, threadId, host, main }] }: Thread) => ({
  track,
  pid,
  threadId,
  host,
  main,
});

function stacksOf(asking: Asking, { track, streams }: Thread, range: Range): Picture {
  const { scope, state, names } = asking;
  const { data, samples, results } = scope;
  const rows = Rows.of(data, 'function');
  const name = 'size of stacks';
  const size = sizeOfChart(asking, name);
  const whole = results.get(`stacks ${track} ${size.width} ${state.nodeFrames}`, () => {
    const passing = streamsAsFiltered(samples, streamsOnMetric(samples, streams));
    const stacks = stacksByColumn(passing, originOf(data.streams), range, size.width);
    return stackChart(data, rows, stacks, range, state.nodeFrames ?? false);
  });
  const layout = whole.slice(0, size.rowCount);
  return {
    name,
    size,
    layout: packLayout(layout, ({ key, depth, from, to }) => ({ key, depth, start: from, size: to - from })),
    looks: looksIn(layout, (key) => lookOfKey(rows, names, key)),
  };
}

/** Null if the samples have no times, or the recording ended before the range. */
export function timelineView(asking: Asking) {
  const { opening, scope, state } = asking;
  const { data, samples, results } = scope;
  const end = opening.activity?.range[1] ?? 0;
  const range: Range = [state.from ?? 0, Math.min(end, state.to ?? end)];
  if (range[0] >= range[1]) return null;
  const chosen = groupStreams(data.streams, 'thread')
    .map((streams, track): Thread => ({ track, streams }))
    .filter(
      ({ streams: [{ pid, threadId }] }) =>
        (state.pid ?? pid) === pid && (state.thread ?? threadId) === threadId,
    );
  const open = chosen.find(({ track }) => track === state.track) ?? chosen.at(0);
  const activityIn = ({ track, streams }: Thread) =>
    results.get(`activity ${track}`, () => {
      const counted = streamsOnMetric(samples, streams);
      return activityOf(data, counted, originOf(data.streams), range, streamsAsFiltered(samples, counted));
    });
  return {
    range,
    withPid: data.streams.some(({ pid }) => pid !== data.streams[0].pid),
    tracks: asking.listed('tracks', TRACKS_AT_A_TIME, chosen, (thread) => ({
      ...nameOf(thread),
      activity: activityIn(thread),
    })),
    open: open && { ...nameOf(open), picture: stacksOf(asking, open, range) },
  };
}
