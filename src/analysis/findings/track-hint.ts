// Suggests what to track, where samples alone leave a question that durations would answer.
import { percent } from '../../base/numbers';
import { portablePath } from '../../base/paths';
import { shellWord } from '../../base/shell-word';
import { timeAt } from '../../profile/metric';
import { NONE, type Stream } from '../../profile/model';
import { SampleKind } from '../../profile/records';
import { ownerOf } from '../select/code-owner';
import { stacksHolding } from '../select/stacks-holding';
import { isApproximate, isCounted } from '../select/tally';
import type { Selection } from '../shares/selection';
import type { Remark } from './remark';

/** A stretch this long in one site is a stall that a person, or another request, would notice. */
const STALL_MICROS = 20_000;
/** With this many separate stalls, a site comes and goes. With fewer, it may be just a phase of the run. */
const FEWEST_STALLS = 3;
const FEWEST_SAMPLES_IN_A_STALL = 10;
/** A program is taken for a server from this share of samples under Node's HTTP server. */
const HTTP_SERVER_SHARE = 0.05;
const FINDINGS_TO_TRY = 3;
/** Only this many rows of each stream are searched, since a hint is not worth a slower report. */
const ROWS_TO_LOOK_AT = 500_000;

function nextHolding(stack: Int32Array, holds: Uint8Array, row: number): number {
  while (row < stack.length && (stack[row] === NONE || holds[stack[row]] === 0)) row++;
  return row;
}

/**
 * Counts a site's stalls: long unbroken stretches of CPU time in it. `fraction` is the share of its CPU time in them.
 */
function stallsIn(stream: Stream, holds: Uint8Array): { stalls: number; fraction: number } {
  const { weight, kind } = stream.samples;
  const stack = stream.samples.stack.subarray(0, ROWS_TO_LOOK_AT);
  const least = Math.max(FEWEST_SAMPLES_IN_A_STALL, timeAt(stream.rate, 'µs').hitsIn(STALL_MICROS));
  let stalls = 0;
  let inStalls = 0;
  let all = 0;
  for (let row = nextHolding(stack, holds, 0); row < stack.length; row = nextHolding(stack, holds, row)) {
    let stretch = 0;
    for (; row < stack.length && stack[row] !== NONE && holds[stack[row]]; row++)
      if (kind[row] !== SampleKind.pool && isCounted(stream, row, 'cpu')) stretch += weight[row];
    all += stretch;
    if (stretch < least) continue;
    stalls++;
    inStalls += stretch;
  }
  return { stalls, fraction: inStalls / all };
}

/**
 * The `file:function` target for the function that contains a site. Undefined if it is not the program's, or has no
 * plain name.
 */
function targetAt({ data, streams }: Selection, site: number): string | undefined {
  const { name, file } = data.functions[data.sites[site].function];
  if (file === null || ownerOf(file) !== 'program' || !/^[\w$]+$/.test(name)) return undefined;
  return `${portablePath(streams[0].cwd, file)}:${name}`;
}

/** Gives at most one hint. `findings` has the site of each finding, in order. */
export function trackHints(selection: Selection, findings: readonly number[]): Remark[] {
  const { data, streams, tally, siteHits, filteredOut } = selection;
  // A test runner loads files in its own way, where `--track` does not reach.
  const hasNoUse = (stream: Stream) =>
    (stream.tracked ?? stream.tests) !== undefined || isApproximate(stream);
  if (filteredOut !== null || streams.some(hasNoUse)) return [];
  const { hits } = siteHits;
  const serverHits = data.sites.reduce(
    (most, { file }, site) => (file === 'node:_http_server' ? Math.max(most, hits[site]) : most),
    0,
  );
  if (serverHits > HTTP_SERVER_SHARE * tally.samples) {
    const message =
      'To see how long each request takes, and why the slow ones are slow, record with --track http.';
    return [{ code: 'track', message, fraction: serverHits / tally.samples }];
  }
  for (const site of findings.slice(0, FINDINGS_TO_TRY)) {
    const [target, fraction] = [targetAt(selection, site), hits[site] / tally.samples];
    // A site with most of the samples has long stretches of them by chance.
    if (target === undefined || hits[site] > (tally.samples + tally.others.idle) / 2) continue;
    const isAtSite = new Uint8Array(data.frames.site.map((one) => Number(one === site)));
    const holds = stacksHolding(data.stacks, isAtSite);
    const comesInStalls = streams.some((stream) => {
      const { stalls, fraction } = stallsIn(stream, holds);
      return stalls >= FEWEST_STALLS && fraction > 1 / 2;
    });
    if (!comesInStalls) continue;
    const message =
      `Finding ${findings.indexOf(site) + 1} takes its ${percent(fraction)} in stalls of ${STALL_MICROS / 1000} ms or more. ` +
      `To see which calls are slow, record with --track ${shellWord(target, streams[0].platform)}.`;
    return [{ code: 'track', message, fraction }];
  }
  return [];
}
