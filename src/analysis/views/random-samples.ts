// Random pausing: a few whole stacks, as one would take them by hand in a debugger.
import { ProfilerError } from '../../base/errors';
import { seededRandom } from '../../base/seeded-random';
import { addTo } from '../../base/sums';
import { weightAt } from '../../profile/metric';
import { NONE, type Stream } from '../../profile/model';
import { SampleKind, ThreadState, Tier } from '../../profile/records';
import { coverageOf } from '../../profile/stretch';
import { type Span, spanAt } from '../../profile/traces';
import { lacks } from '../../profile/unknowns';
import { isCounted } from '../select/tally';
import type { HitsByKind, HitsByState } from '../shares/breakdown';
import { type HitsByTier, TIER_NAMES } from '../shares/cause-hits';
import { type RowSubject, subjectOf } from '../shares/grouping';
import type { Selection } from '../shares/selection';
import { typeOfAllocation } from './types';

export interface SampledFrame extends RowSubject {
  /** The source at the site, if the profile holds it. */
  text: string | null;
  awaiting: boolean;
  /** How many of the chosen samples hold this site, this one included. Null for a frame that has no site. */
  seenIn: number | null;
}

export interface RawSample {
  /** Seconds since its thread's recording began. Null for an import that does not tell. */
  time: number | null;
  pid: number;
  threadId: number;
  kind: keyof HitsByKind;
  state: keyof HitsByState;
  /** What ran its innermost JavaScript frame. Absent if that is not known. */
  tier?: Exclude<keyof HitsByTier, 'unknown'>;
  /** By key. Absent if it has none. */
  labels?: Record<string, string>;
  /** The OpenTelemetry span that was active. Absent if none was. */
  span?: Span;
  /** This and `size` are only for bytes: the type of what was allocated, if it was recorded. */
  type?: string | null;
  /** The object's own bytes. */
  size?: number;
  /** Innermost first. */
  frames: SampledFrame[];
}

export interface RandomSampleOptions {
  /** By default, 10. */
  readonly count?: number;
  /** The same seed picks the same samples of a profile. */
  readonly seed?: number;
}

const DEFAULT_SAMPLE_COUNT = 10;
const MOST_SAMPLES = 10_000;
const KINDS = Object.keys(SampleKind) as RawSample['kind'][];
const STATES = Object.keys(ThreadState) as RawSample['state'][];

/** Distinct whole numbers below `size`, rising, each as likely as any other. Floyd's method. */
function distinctBelow(size: number, count: number, random: () => number): number[] {
  const chosen = new Set<number>();
  for (let limit = Math.max(0, size - count); limit < size; limit++) {
    const pick = Math.floor(random() * (limit + 1));
    chosen.add(chosen.has(pick) ? limit : pick);
  }
  return [...chosen].sort((a, b) => a - b);
}

function objectOf(stream: Stream, sample: number): Pick<RawSample, 'type' | 'size'> {
  const row = stream.samples.allocation?.[sample];
  if (row === undefined) return {};
  const { bytes, objects } = stream.allocations!.rows;
  return { type: typeOfAllocation(stream, row), size: Math.round(bytes[row] / objects[row]) };
}

/** Picks among instants and not rows, so a row that stands for many instants is that much more likely. */
export function randomSamplesOf(
  selection: Selection,
  { count = DEFAULT_SAMPLE_COUNT, seed }: RandomSampleOptions,
): RawSample[] {
  if (count > MOST_SAMPLES)
    throw new ProfilerError('ERR_PROFILER_INVALID_OPTION', `At most ${MOST_SAMPLES} samples can be picked.`);
  const picks = distinctBelow(
    Math.floor(selection.tally.samples),
    count,
    seed === undefined ? Math.random : seededRandom(seed),
  );
  return samplesAt(selection, picks);
}

/** `picks` are rising indexes into the selection's samples, counted stream by stream and in order of time. */
export function samplesAt(selection: Selection, picks: readonly number[]): RawSample[] {
  const { data, tally, clock } = selection;
  const chosen: { sample: Omit<RawSample, 'frames'>; frames: number[] }[] = [];
  const origin = coverageOf(data).from;
  let passed = 0;
  for (const stream of selection.streams) {
    const { kind, state, weight, stack, timeMicros, spanMicros } = stream.samples;
    const shiftMicros = stream.series === undefined ? 0 : 1000 * (stream.startedAt - origin);
    const scale = weightAt(tally.rate, stream);
    for (let row = 0; row < kind.length && chosen.length < picks.length; row++) {
      if (!isCounted(stream, row, clock)) continue;
      const [start, size] = [passed, scale * weight[row]];
      for (passed += size; chosen.length < picks.length && picks[chosen.length] < passed;) {
        const micros = timeMicros[row] + (spanMicros[row] * (picks[chosen.length] - start)) / size;
        const time = lacks([stream], 'times') ? null : (shiftMicros + micros) / 1e6;
        const frames: number[] = [];
        for (let at = stack[row]; at !== NONE; at = data.stacks.parent[at])
          frames.push(data.stacks.frame[at]);
        const { pid, threadId } = stream;
        const set = stream.samples.labelSet?.[row];
        const labels = set ? { labels: Object.fromEntries(data.labelSets![set]) } : {};
        const span = stream.samples.span?.[row] ?? 0;
        const tier = TIER_NAMES[stream.samples.tier?.[row] ?? Tier.unknown];
        chosen.push({
          sample: {
            time,
            pid,
            threadId,
            kind: KINDS[kind[row]],
            state: STATES[state[row]],
            ...(tier !== 'unknown' && { tier }),
            ...labels,
            ...(span > 0 && { span: spanAt(stream.spans!, span) }),
            ...objectOf(stream, row),
          },
          frames,
        });
      }
    }
  }
  const seen = new Map<number, number>();
  for (const { frames } of chosen) {
    for (const site of new Set(frames.map((frame) => data.frames.site[frame]))) addTo(seen, site, 1);
  }
  const describe = (frame: number): SampledFrame => {
    const site = data.frames.site[frame];
    return {
      ...subjectOf(data, frame, 'site'),
      text: site === NONE ? null : data.sites[site].text(),
      awaiting: data.frames.awaiting[frame] === 1,
      seenIn: site === NONE ? null : (seen.get(site) ?? null),
    };
  };
  return chosen.map(({ sample, frames }) => ({ ...sample, frames: frames.map(describe) }));
}
