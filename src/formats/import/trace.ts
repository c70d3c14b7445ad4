// A trace in the Trace Event Format, as DevTools, Chromium and Node save it. Only V8's samples are taken from it.
import { unsupported } from '../refusals';
import { malformed } from './checks';
import { ImportedNames } from './imported-names';
import type { LocalSources } from './local-sources';
import { FORMAT, profilesIn, type TraceProfile } from './trace-profiles';
import { threadKey, TraceThreads } from './trace-threads';
import { writeV8Recording } from './v8-recording';

/** Of two profiles of one thread, DevTools shows the one whose source is earlier in this list, or else the first. */
const SOURCES = ['Internal', 'Inspector'];
const HOW_TO_SAMPLE =
  'In DevTools, record again with JavaScript samples on. For Node, use `profiler run` or `node --cpu-prof`. Other tracers need the category disabled-by-default-v8.cpu_profiler.';

/** `console.profile()` during a recording samples a thread twice. Only one profile of each moment may count. */
function withoutOverlaps(profiles: readonly TraceProfile[]): TraceProfile[] {
  const rank = ({ source }: TraceProfile) => [...SOURCES, source].indexOf(source);
  const endOf = (profile: TraceProfile) => profile.startMicros + profile.durationMicros;
  const kept: TraceProfile[] = [];
  for (const profile of profiles.toSorted((a, b) => rank(a) - rank(b) || a.startMicros - b.startMicros)) {
    const overlaps = (other: TraceProfile) =>
      other.pid === profile.pid &&
      other.tid === profile.tid &&
      other.startMicros < endOf(profile) &&
      profile.startMicros < endOf(other);
    if (!kept.some(overlaps)) kept.push(profile);
  }
  return kept.sort((a, b) => a.startMicros - b.startMicros);
}

/** Each process's main thread. If the trace names none, it is the first to be sampled that is not called a worker. */
function mainThreads(profiles: readonly TraceProfile[], threads: TraceThreads): Set<string> {
  const byProcess = new Map<number, string>();
  const tests = [
    (one: TraceProfile) => one.tid === one.pid || /Main(?:Thread)?$/.test(threads.nameOf(one) ?? ''),
    (one: TraceProfile) => !/worker|worklet/i.test(threads.nameOf(one) ?? ''),
  ];
  for (const test of tests)
    for (const one of profiles)
      if (!byProcess.has(one.pid) && test(one)) byProcess.set(one.pid, threadKey(one));
  return new Set(byProcess.values());
}

export function importTrace(events: readonly unknown[], input: string, sources?: LocalSources): Uint8Array[] {
  const { profiles: all, hasLoss } = profilesIn(events, input);
  if (all.length === 0 && hasLoss)
    throw malformed(input, FORMAT, 'it has samples, but not the "Profile" event that they follow');
  if (all.length === 0) throw unsupported(input, "a trace without V8's CPU samples", HOW_TO_SAMPLE);
  const profiles = withoutOverlaps(all);
  const notices = [
    hasLoss && 'The trace lacks the start of a profile, so that profile is left out.',
    profiles.length < all.length &&
      'A thread was profiled twice at the same time. Only one of those profiles counts.',
  ].filter((notice) => notice !== false);
  const threads = new TraceThreads(events);
  const mains = mainThreads(profiles, threads);
  const names = new ImportedNames();
  return profiles.map((profile) =>
    writeV8Recording(profile, input, FORMAT, {
      format: 'trace',
      pid: profile.pid,
      threadId: mains.has(threadKey(profile)) ? 0 : profile.tid,
      startedAt: (profile.startMicros - profiles[0].startMicros) / 1000,
      title: threads.nameOf(profile),
      isIdleAt: (micros) => threads.isBetweenTasks(profile, micros),
      names,
      sources,
      notices,
    }),
  );
}
