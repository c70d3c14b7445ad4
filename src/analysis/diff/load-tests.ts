// Recognises load tests of a fixed length, in which faster code serves more requests in the same busy time.
import { NONE } from '../../profile/model';
import type { TimeRange } from '../../profile/stretch';
import { sum } from '../../stats/ratio';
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

function servingSamples({ data: { stacks, frames, functions }, streams }: RunInput): number {
  const serves = functions.map(
    ({ file, name }) => HTTP_SERVER_FUNCTIONS.get(file ?? '')?.test(name) ?? false,
  );
  const isServing = Uint8Array.from(frames.function, (fn) => Number(serves[fn]));
  const holds = stacksHolding(stacks, isServing);
  return sum(
    streams.map(({ samples: { stack, weight } }) =>
      weight.reduce((all, some, row) => all + (stack[row] !== NONE && holds[stack[row]] ? some : 0), 0),
    ),
  );
}

export function areServers({ before, after }: Sides<readonly RunInput[]>): boolean {
  return [before, after].every((runs) => sum(runs.map(servingSamples)) >= FEWEST_SERVING_SAMPLES);
}

export function lastAboutEquallyLong(inputs: Sides<readonly RunInput[]>, range: TimeRange): boolean {
  const { before, after } = mapSides(
    inputs,
    (runs) => sum(runs.map((run) => secondsOf(run, range))) / runs.length,
  );
  return Math.max(before, after) <= MOST_LENGTH_RATIO * Math.min(before, after);
}
