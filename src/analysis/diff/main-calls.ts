// Finds the tracked calls that stand for a program's work, such as the jobs of a queue. A helper will not do: how often
// it is called is up to the program, and may be the very thing that a change altered.
import { addTo } from '../../base/sums';
import { OTHER_NAMES } from '../../profile/calls';
import { NONE, type Stream } from '../../profile/model';
import { BUSY_KINDS } from '../../profile/records';
import { sum } from '../../stats/ratio';
import { WantedCalls } from '../select/call-filter';
import { mapSides, type RunInput, type Sides } from './runs';

/** A name with less of the busy time is left out. If it is called often, it would swamp the count of the others. */
const LEAST_SHARE_OF_ONE = 0.05;
const LEAST_SHARE_OF_ALL = 0.5;

/** Each name's share of the busy samples. Names that are ever called inside a tracked call are left out. */
function outermostShares(streams: readonly Stream[]): Map<string, number> {
  const hits = new Map<string, number>();
  const nested = new Set([OTHER_NAMES]);
  let busy = 0;
  for (const stream of streams) {
    const { tracked, samples } = stream;
    const busyWeights = new Float64Array(samples.weight).map((weight, row) =>
      samples.kind[row] < BUSY_KINDS ? weight : 0,
    );
    busy += busyWeights.reduce((all, weight) => all + weight, 0);
    if (!tracked) continue;
    const nesting = new WantedCalls(stream, tracked, () => true);
    const nameOf = (call: number) => tracked.durations[tracked.calls.name[call]].name;
    tracked.calls.startMicros.forEach((start, call) => {
      if (nesting.outermost(call, start) !== call) nested.add(nameOf(call));
    });
    tracked.callOfSample.forEach((call, row) => {
      if (call !== NONE)
        addTo(hits, nameOf(nesting.outermost(call, samples.timeMicros[row])), busyWeights[row]);
    });
  }
  return new Map([...hits].filter(([name]) => !nested.has(name)).map(([name, own]) => [name, own / busy]));
}

/** The names of the outermost tracked calls, if on both sides they hold most of the busy time. Otherwise none. */
export function mainCallsOf(inputs: Sides<readonly RunInput[]>): string[] {
  const { before, after } = mapSides(inputs, (runs) => outermostShares(runs.flatMap((run) => run.streams)));
  const names = [...before.keys()].filter(
    (name) => after.has(name) && Math.max(before.get(name)!, after.get(name)!) >= LEAST_SHARE_OF_ONE,
  );
  const holdMost = [before, after].every(
    (shares) => sum(names.map((name) => shares.get(name)!)) >= LEAST_SHARE_OF_ALL,
  );
  return holdMost ? names.sort() : [];
}
