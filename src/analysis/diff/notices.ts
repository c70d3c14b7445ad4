import { count } from '../../base/numbers';
import type { Notice } from '../../profile/model';
import { samplesForHalfWidth } from '../../stats/share';
import { noticesOf } from '../views/notices';
import { overviewOf } from '../views/overview';
import type { Diff } from './result';
import { mapSides, type Run, type Sides } from './runs';

type Check = (diff: Omit<Diff, 'notices'>, runs: Sides<readonly Run[]>) => string | false;

const streamsOf = (runs: readonly Run[]) => runs.flatMap((run) => run.selection.streams);

/** With fewer samples on a side, even a site of a tenth of the time must double to be seen. */
const FEWEST_SAMPLES = samplesForHalfWidth(0.05);

const CHECKS: Record<string, Check> = {
  'one-run': ({ runNoiseKnown }, { before, after }) =>
    !runNoiseKnown &&
    'With one run on a side, run-to-run noise is unknown: identical code often differs like this. ' +
      (streamsOf([...before, ...after]).some(({ series }) => series !== undefined)
        ? 'Each instance of a service is a run, so compare the files of several.'
        : 'Record several with `profiler run --repeat 5`, or use `profiler compare`.'),
  'not-interleaved': ({ runNoiseKnown }, runs) => {
    const { before, after } = mapSides(runs, (side) => side.map((run) => run.origin.startedAt));
    const isApart = Math.max(...before) < Math.min(...after) || Math.max(...after) < Math.min(...before);
    return (
      runNoiseKnown &&
      isApart &&
      'All runs of one side came before those of the other, so a drift of the machine would look like a change.'
    );
  },
  'one-process': ({ runNoiseKnown, unit }, { before, after }) =>
    runNoiseKnown &&
    unit === 'iteration' &&
    [before, after].some((side) => new Set(streamsOf(side).map(({ pid }) => pid)).size === 1) &&
    "A side's runs shared one process, so they do not show how optimized code varies between processes.",
  'few-samples': ({ before, after }) =>
    Math.min(before.samples, after.samples) < FEWEST_SAMPLES &&
    `With under ${count(FEWEST_SAMPLES)} samples on a side, only large changes can show. Run for longer, or raise the rate.`,
  'mixed-recordings': (_, { before, after }) => {
    const streams = streamsOf([...before, ...after]);
    const differing = (['engine', 'rate', 'node', 'arch'] as const).filter(
      (key) =>
        new Set(streams.map((stream) => (key === 'rate' && stream.engine !== 'native' ? 0 : stream[key])))
          .size > 1,
    );
    return (
      differing.length > 0 &&
      `The recordings differ in ${differing.join(' and ').replace('node', 'Node version')}, which can change times by itself.`
    );
  },
  'unknown-period': (_, { before, after }) =>
    streamsOf([...before, ...after]).some((stream) => stream.unknown?.includes('rate')) &&
    'A file does not give its sampling period, so times are nominal. Ratios hold only if all runs had the same period.',
  'no-sources': (_, { before, after }) =>
    streamsOf([...before, ...after]).some((stream) => !stream.sources) &&
    'Without source text, a site that moved within its function reads as one gone and one new.',
};

/** A report's notices with these codes speak of its intervals, which it widens. A diff does not, so it rewords them. */
const REWORDED: Partial<Record<string, string>> = {
  approximate: 'Samples were taken at a fixed period, so no interval is guaranteed.',
  dropped: 'Some samples were dropped. They are taken to be like the rest.',
  'unknown-state': 'For some samples, whether the thread was on a CPU is unknown. They are left out.',
  unplaced: 'Some frames have no position, so the sites that they stood at are undercounted.',
};

/** What each side's own report would warn of, once for each kind of trouble. */
function noticesOfSide(runs: readonly Run[], side: string): Notice[] {
  const all = runs.flatMap(({ selection }) => [
    ...noticesOf(overviewOf(selection), selection).filter(
      ({ code }) => code !== 'few-samples' && code !== 'counts',
    ),
    ...selection.data.notices,
  ]);
  return all
    .filter(({ code }, index) => all.findIndex((first) => first.code === code) === index)
    .map(({ code, message }) => ({
      code,
      message: `${runs.length > 1 ? 'In a run' : 'In the run'} ${side}: ${REWORDED[code] ?? message}`,
    }));
}

export function diffNotices(diff: Omit<Diff, 'notices'>, runs: Sides<readonly Run[]>): Notice[] {
  const { before, after } = mapSides(runs, noticesOfSide);
  return [
    ...Object.entries(CHECKS).flatMap(([code, check]) => {
      const message = check(diff, runs);
      return message ? { code, message } : [];
    }),
    ...before,
    ...after.filter(({ code }) => !before.some((told) => told.code === code && code !== 'source-map')),
  ];
}
