// Which processes or threads a site's samples were taken in.
import { weightAt } from '../../profile/metric';
import { NONE, type Stream } from '../../profile/model';
import { stacksHolding } from '../select/stacks-holding';
import { isCounted } from '../select/tally';
import { groupStreams } from '../select/usage';
import type { Selection } from './selection';

export interface Origin extends Pick<Stream, 'host' | 'pid' | 'threadId' | 'main'> {
  /** Of all the selection's samples. */
  readonly fraction: number;
}

/** The processes or threads that hold the site, most hits first. A process is told by its main thread. */
export function originsOf(selection: Selection, site: number, split: 'process' | 'thread'): Origin[] {
  const { data, streams, clock, tally } = selection;
  const isAtSite = Uint8Array.from(data.frames.site, (one) => Number(one === site));
  const holds = stacksHolding(data.stacks, isAtSite);
  const hitsIn = (stream: Stream) => {
    const { stack, weight } = stream.samples;
    let hits = 0;
    for (let row = 0; row < stack.length; row++)
      if (stack[row] !== NONE && holds[stack[row]] && isCounted(stream, row, clock)) hits += weight[row];
    return hits * weightAt(tally.rate, stream);
  };
  return groupStreams(streams, split)
    .map((group) => {
      const { host, pid, threadId, main } = group.find((one) => one.threadId === 0) ?? group[0];
      const hits = group.reduce((sum, stream) => sum + hitsIn(stream), 0);
      return { host, pid, threadId, main, fraction: hits / tally.samples };
    })
    .filter(({ fraction }) => fraction > 0)
    .sort((a, b) => b.fraction - a.fraction);
}
