// Finds V8's profiles among the events of a trace.
import * as v from 'valibot';
import * as checks from './checks';
import { parseCpuProfile } from './cpuprofile';
import { timesOfDeltas, type V8Recording } from './v8-recording';
import { FlatNode } from './v8-tree';

const { checkLimit, coordinate, finite, has, malformed, natural, numbers, optionalText } = checks;

export const FORMAT = 'as a trace';

export interface TraceProfile extends V8Recording {
  readonly pid: number;
  readonly tid: number;
  /** What started it, in newer traces: 'Internal', 'Inspector' or 'SelfProfiling'. */
  readonly source: string;
}

const NAMES = new Set<unknown>(['Profile', 'ProfileChunk', 'CpuProfile']);

const ProfileEvent = v.object({
  name: v.string(),
  id: v.nullish(v.union([v.string(), v.number()])),
  pid: v.nullish(natural, 0),
  tid: v.nullish(natural, 0),
  ts: v.nullish(finite, 0),
  args: v.nullish(v.object({ data: v.nullish(v.looseObject({ source: optionalText }), {}) }), {}),
});
const Chunk = v.object({
  cpuProfile: v.nullish(
    v.object({ nodes: v.nullish(v.array(FlatNode), []), samples: v.nullish(numbers, []) }),
    {},
  ),
  timeDeltas: v.nullish(numbers, []),
  lines: v.nullish(v.array(coordinate), []),
});
type ProfileEvent = v.InferOutput<typeof ProfileEvent>;

/** A program's own events, such as `performance.mark('Profile')`, can have any name, but not V8's categories. */
function isProfileEvent(event: unknown): boolean {
  if (!has(event, 'name') || !NAMES.has(event.name)) return false;
  return !has(event, 'cat') || /cpu_profiler|devtools\.timeline/.test(String(event.cat));
}

/** A `Profile` event starts a profile, and each `ProfileChunk` adds nodes and samples to it. */
function joinChunks([head, ...rest]: readonly ProfileEvent[], input: string): TraceProfile {
  const chunks = rest.map(({ args }) => checks.parseShape(Chunk, args.data, input, FORMAT));
  if (chunks.some(({ cpuProfile, timeDeltas }) => cpuProfile.samples.length !== timeDeltas.length))
    throw malformed(input, FORMAT, 'a ProfileChunk does not have one time for each sample');
  const times = timesOfDeltas(chunks.flatMap(({ timeDeltas }) => timeDeltas));
  return {
    pid: head.pid,
    // The chunks come from the sampler's own thread, so only the head names the sampled one.
    tid: head.tid,
    source: head.args.data.source,
    nodes: chunks.flatMap(({ cpuProfile }) => cpuProfile.nodes),
    samples: chunks.flatMap(({ cpuProfile }) => cpuProfile.samples),
    times,
    // V8 leaves out a chunk's lines if all are 0.
    lines: chunks.flatMap(({ cpuProfile, lines }) => cpuProfile.samples.map((_, at) => lines.at(at) ?? 0)),
    // The head's own `startTime` may be on another clock than the trace's events.
    startMicros: head.ts,
    durationMicros: times.reduce((latest, time) => Math.max(latest, time), 0),
  };
}

/** `hasLoss` says that there were chunks without their head, which cannot be read. */
export function profilesIn(
  events: readonly unknown[],
  input: string,
): { profiles: TraceProfile[]; hasLoss: boolean } {
  const profiles: TraceProfile[] = [];
  const chunked: ProfileEvent[][] = [];
  /** An id is unique only within its process, and older versions of V8 use it again for a later profile. */
  const latest = new Map<string, ProfileEvent[]>();
  let hasLoss = false;
  const parsed = events
    .filter(isProfileEvent)
    .map((one) => checks.parseShape(ProfileEvent, one, input, FORMAT));
  for (const event of parsed.sort((a, b) => a.ts - b.ts)) {
    const { name, id, pid, tid, args } = event;
    const key = `${pid} ${id}`;
    if (name === 'Profile') {
      chunked.push([event]);
      latest.set(key, chunked[chunked.length - 1]);
    } else if (name === 'ProfileChunk') {
      if (!latest.get(key)?.push(event)) hasLoss ||= has(args.data.cpuProfile, 'samples');
    } else if (args.data.cpuProfile) {
      // Older versions of DevTools, and its window for Node, save a whole profile in one event.
      profiles.push({ ...parseCpuProfile(args.data.cpuProfile, input, FORMAT), pid, tid, source: '' });
    }
    checkLimit(input, 'profiles', profiles.length + chunked.length);
  }
  profiles.push(...chunked.map((ofOne) => joinChunks(ofOne, input)));
  const hasSamples = ({ samples, nodes }: TraceProfile) =>
    samples.length > 0 || nodes.some((node) => node.hitCount);
  return { profiles: profiles.filter(hasSamples), hasLoss };
}
