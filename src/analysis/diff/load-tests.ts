// Recognises load tests and benchmarks of a fixed length, in which faster code does more in the same busy time.
import { type FunctionInfo, NONE } from '../../profile/model';
import type { TimeRange } from '../../profile/stretch';
import { sum } from '../../stats/ratio';
import { packageOf } from '../select/code-owner';
import { stacksHolding } from '../select/stacks-holding';
import { mapSides, type RunInput, secondsOf, type Sides } from './runs';

/** Node's functions that take in a request, or finish a response. Loading their modules runs none of them. */
const HTTP_SERVER_FUNCTIONS = new Map([
  ['node:_http_server', /(^|\.)(parserOnIncoming|onParserExecute|resOnFinish|writeHead)$/],
  ['node:internal/http2/compat', /(^|\.)(onServerStream|writeHead|end)$/],
]);
/** A count and not a share, since the work that a handler does after an `await` is not under those functions. */
const FEWEST_SERVING_SAMPLES = 5;
/** Lengths within this ratio count as equal, since starting and stopping a server adds a little to each. */
const MOST_LENGTH_RATIO = 1.2;
/** Loading tinybench, or setting it up, takes fewer samples than this in a run. */
const FEWEST_BENCHMARK_SAMPLES = 20;

const serves = ({ file, name }: FunctionInfo) => HTTP_SERVER_FUNCTIONS.get(file ?? '')?.test(name) ?? false;
const isOfTinybench = ({ file }: FunctionInfo) => packageOf(file ?? '') === 'tinybench';

function samplesUnder(run: RunInput, isMeant: (fn: FunctionInfo) => boolean): number {
  const { data, streams } = run;
  const meant = data.functions.map(isMeant);
  if (!meant.includes(true)) return 0;
  const isMatch = Uint8Array.from(data.frames.function, (fn) => Number(meant[fn]));
  const holds = stacksHolding(data.stacks, isMatch);
  return sum(
    streams.map(({ samples: { stack, weight } }) =>
      weight.reduce((all, some, row) => all + (stack[row] !== NONE && holds[stack[row]] ? some : 0), 0),
    ),
  );
}

export function areServers({ before, after }: Sides<readonly RunInput[]>): boolean {
  return [before, after].every(
    (runs) => sum(runs.map((run) => samplesUnder(run, serves))) >= FEWEST_SERVING_SAMPLES,
  );
}

/** Vitest's `bench` is built on tinybench too. Samples cannot show whether it was set to a time or to a count. */
export function useTinybench({ before, after }: Sides<readonly RunInput[]>): boolean {
  return [before, after].every(([run]) => samplesUnder(run, isOfTinybench) >= FEWEST_BENCHMARK_SAMPLES);
}

export function lastAboutEquallyLong(inputs: Sides<readonly RunInput[]>, range: TimeRange): boolean {
  const { before, after } = mapSides(
    inputs,
    (runs) => sum(runs.map((run) => secondsOf(run, range))) / runs.length,
  );
  return Math.max(before, after) <= MOST_LENGTH_RATIO * Math.min(before, after);
}
