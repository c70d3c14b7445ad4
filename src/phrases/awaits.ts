// What reports say about how often a call reaches an `await`.
import type { TimesReached } from '../analysis/calls/await-counts';
import type { AwaitPath, AwaitStep, Waiting } from '../analysis/calls/waiting';
import type { SourceSite } from '../analysis/shares/source-site';
import { count, span } from '../base/numbers';
import { clip } from '../base/printable';

/** An `await` with a smaller share of the calls' time gets no sentence. */
const WORTH_EXPLAINING = 0.2;
/** Fewer times are more likely a few different requests through one helper than a loop. */
const MANY_TIMES = 5;
const LONGEST_CODE = 60;

export const TIMES_EXPLAINED =
  'Times is how often a typical call reached that await and had to wait there, and then the most in any call.';

/** As in `20× (50)`. */
export function timesPhrase(times: TimesReached | null): string {
  if (!times) return '';
  return `${count(times.typical)}×${times.largest > times.typical ? ` (${count(times.largest)})` : ''}`;
}

const inWords = (times: number) => (times === 1 ? 'once' : `${count(times)} times`);

export const isSameSite = (one: SourceSite | null, other: SourceSite | null) =>
  one?.file === other?.file && one?.line === other?.line && one?.column === other?.column;

const nameOf = ({ text, function: name }: SourceSite) =>
  text === null ? `the await in ${name || '(anonymous)'}` : clip(text, LONGEST_CODE);

/** The steps down to the one that a sentence is about: the outermost in a loop, or else the `await` itself. */
function stepsToSubject({ steps }: AwaitPath): AwaitStep[] {
  const loop = steps.findIndex(({ times }) => times !== null && times.inTurn >= MANY_TIMES);
  return loop < 0 ? steps : steps.slice(0, loop + 1);
}

const beginsWith = (steps: readonly AwaitStep[], start: readonly AwaitStep[]) =>
  start.length <= steps.length && start.every((step, at) => isSameSite(step, steps[at]));

function verdictOn({ typical, largest, inTurn }: TimesReached, each: string): [how: string, meaning: string] {
  if (inTurn >= MANY_TIMES && inTurn > typical / 2)
    return [
      `one after another, and waits ${each} each time`,
      'If each is a query, that is an N+1: ask for all the items in one request, or make the requests at the same time.',
    ];
  if (typical > inTurn)
    return [inTurn === 1 ? 'all at the same time' : `in ${count(inTurn)} rounds`, 'Those waits overlap.'];
  if (largest >= MANY_TIMES)
    return [`and waits ${each} each time`, 'If each is a query, the calls that make the most have an N+1.'];
  if (largest > 1) return [`and waits ${each} each time`, 'That is a few long waits, too few for an N+1.'];
  return [`and waits ${each}`, 'That is a single wait: no loop of yours repeats it.'];
}

function sentenceOn(steps: readonly AwaitStep[], waiting: Waiting, typical: Waiting | null): string[] {
  const [subject, caller] = steps.toReversed() as [AwaitStep, AwaitStep?];
  const paths = waiting.paths.filter((path) => beginsWith(path.steps, steps));
  const { times } = subject;
  if (!times || paths.reduce((sum, { fraction }) => sum + fraction, 0) < WORTH_EXPLAINING) return [];
  const ms = paths.reduce((sum, path) => sum + path.ms, 0);
  // If most of this wait must have been behind other work, the `await` is to blame only if it is in a loop.
  const notHeldUpMs = waiting.waitingMs - (waiting.heldUp?.ms ?? 0);
  if (notHeldUpMs < ms / 2 && times.largest < MANY_TIMES) return [];
  const [how, meaning] = verdictOn(times, span(ms / waiting.calls / times.mean));
  const isShared = waiting.paths.some(
    (path) => !paths.includes(path) && isSameSite(path.steps.at(-1)!, subject),
  );
  const where = nameOf(subject) + (isShared && caller ? ` under ${nameOf(caller)}` : '');
  const most = times.largest > times.typical ? ` (${count(times.largest)} at most)` : '';
  const usual = typical?.paths.find((path) => beginsWith(path.steps, steps))?.steps[steps.length - 1].times;
  const others = usual ? ` A typical call reaches it ${inWords(usual.typical)}.` : '';
  return [
    `${typical ? 'Such a' : 'A'} call reaches ${where} ${inWords(times.typical)}${most}, ${how}.${others} ${meaning}`,
  ];
}

/** For each `await` that holds much of the time: whether it is one slow wait, or many. */
export function awaitSentences(waiting: Waiting, typical: Waiting | null = null): string[] {
  // Several paths may lie under one loop.
  return [...new Set(waiting.paths.flatMap((path) => sentenceOn(stepsToSubject(path), waiting, typical)))];
}
