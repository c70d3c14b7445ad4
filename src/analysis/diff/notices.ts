import { count } from '../../base/numbers';
import type { Notice } from '../../profile/model';
import { samplesForHalfWidth } from '../../stats/share';
import { noticesOf } from '../views/notices';
import { overviewOf } from '../views/overview';
import type { Design } from './noise';
import type { AnyDiff } from './result';
import type { Run } from './run';
import { mapSides, type Sides } from './runs';

type Check = (runs: Sides<readonly Run[]>, isBytes: boolean) => string | false;

const streamsOf = (runs: readonly Run[]) => runs.flatMap((run) => run.selection.streams);

/** With fewer samples on a side, even a site of a tenth of the time must double to be seen. */
const FEWEST_SAMPLES = samplesForHalfWidth(0.05);
/** With more of the time spent waiting for a CPU, the machine counts as busy. */
const CROWDED_FRACTION = 0.2;

const ONE_RUN =
  'With one run on a side, the noise between runs is assumed and not measured, so only large changes can show.';

const NOISE_ADVICE: Record<Design, string | undefined> = {
  'one-run': `${ONE_RUN} For smaller ones, record several runs with \`profiler run --repeat 5\`, or use \`profiler compare\`.`,
  'one-process':
    "A side's runs shared one process, so the noise between processes is assumed and not measured. " +
    'For smaller changes, save each run from a fresh process.',
  'not-interleaved':
    'Noise is measured from the runs, and widened because the machine may have drifted between the two sides. ' +
    'For smaller changes, use `profiler compare`, which runs them by turns.',
  interleaved: undefined,
};

/** A machine that drifts moves no bytes, so runs need not be made by turns. */
const BYTE_NOISE_ADVICE = { ...NOISE_ADVICE, 'not-interleaved': undefined };

const ONE_INSTANCE_ADVICE =
  'With one instance on a side, the noise between instances is assumed and not measured, so only large changes can ' +
  'show. For smaller ones, compare the files of several instances.';

/** A server does not end by itself, so `--repeat` and `compare` cannot run it again. */
const ONE_LOAD_TEST_ADVICE = `${ONE_RUN} For smaller ones, make a folder for each side, and record several load tests into it with -o.`;

/** At most one notice: what limits the changes that these runs can show, and how to see smaller ones. */
function noiseNotices(
  { before, after, metric, counted }: Omit<AnyDiff, 'notices'>,
  runs: Sides<readonly Run[]>,
  design: Design,
): Notice[] {
  const isService = streamsOf([...runs.before, ...runs.after]).some(({ series }) => series !== undefined);
  const advice = (metric ? BYTE_NOISE_ADVICE : NOISE_ADVICE)[design];
  const forOneRun = isService ? ONE_INSTANCE_ADVICE : counted === 'request' ? ONE_LOAD_TEST_ADVICE : advice;
  const fitting = design === 'one-run' ? forOneRun : advice;
  const isFew = Math.min(before.samples, after.samples) < FEWEST_SAMPLES;
  const few = `A side has under ${count(FEWEST_SAMPLES)} samples`;
  if (fitting) {
    const isCrowded = Math.max(before.waitingForCpuFraction, after.waitingForCpuFraction) > CROWDED_FRACTION;
    const more = [
      isCrowded && 'The machine was busy, which widens the intervals.',
      isFew && `${few}: ${metric ? 'lower --memory-every' : 'run for longer'} too.`,
    ];
    return [{ code: design, message: [fitting, ...more].filter(Boolean).join(' ') }];
  }
  const message = `${few}, so only large changes can show. ${metric ? 'Record with a smaller --memory-every' : 'Run for longer, or raise the rate'}.`;
  return isFew ? [{ code: 'few-samples', message }] : [];
}

const CHECKS: Record<string, Check> = {
  'mixed-recordings': ({ before, after }, isBytes) => {
    const streams = streamsOf([...before, ...after]);
    const differing = (['engine', 'rate', 'node', 'arch'] as const).filter(
      (key) =>
        new Set(
          streams.map((stream) =>
            key === 'rate' && (isBytes || stream.engine !== 'native') ? 0 : stream[key],
          ),
        ).size > 1,
    );
    return (
      differing.length > 0 &&
      `The recordings differ in ${differing.join(' and ').replace('node', 'Node version')}, which can change ${isBytes ? 'bytes' : 'times'} by itself.`
    );
  },
  'unknown-period': ({ before, after }, isBytes) =>
    !isBytes &&
    streamsOf([...before, ...after]).some((stream) => stream.unknown?.includes('rate')) &&
    'A file does not give its sampling period, so times are nominal. Ratios hold only if all runs had the same period.',
  'no-sources': ({ before, after }) =>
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

const REWORDED_FOR_BYTES: typeof REWORDED = {
  approximate: 'Another sampler took these samples, so no interval is guaranteed.',
  unplaced: 'Some bytes are unplaced, so a change in them shows only at the calls of their function.',
};

/** What a side's own reports would warn of. */
function noticesOfSide(runs: readonly Run[], side: string): Notice[] {
  const reworded = runs[0].selection.memoryMetric ? REWORDED_FOR_BYTES : REWORDED;
  return runs
    .flatMap(({ selection }) => [...noticesOf(overviewOf(selection), selection), ...selection.data.notices])
    .filter(({ code }) => code !== 'few-samples' && code !== 'counts')
    .map((notice) => ({
      ...notice,
      message: `${runs.length > 1 ? 'In a run' : 'In the run'} ${side}: ${reworded[notice.code] ?? notice.message}`,
    }));
}

/** One notice for each kind of trouble. It is minor only if all of that kind are. */
function onePerCode(notices: readonly Notice[]): Notice[] {
  const gravestFirst = notices.toSorted((a, b) => Number(a.minor ?? false) - Number(b.minor ?? false));
  return gravestFirst.filter(({ code }, at) => gravestFirst.findIndex((first) => first.code === code) === at);
}

export function diffNotices(
  diff: Omit<AnyDiff, 'notices'>,
  runs: Sides<readonly Run[]>,
  design: Design,
): Notice[] {
  const { before, after } = mapSides(runs, noticesOfSide);
  return [
    ...noiseNotices(diff, runs, design),
    ...Object.entries(CHECKS).flatMap(([code, check]) => {
      const message = check(runs, diff.metric !== undefined);
      return message ? { code, message } : [];
    }),
    ...onePerCode([...before, ...after]),
  ];
}
