import { join } from 'node:path';
import { loadProfileData } from '../../src/formats/load';
import type { Durations, TrackedCalls } from '../../src/profile/calls';
import { NONE, type ProfileData, type Stream } from '../../src/profile/model';
import { type ChildOptions, runNode, succeeded } from '../support/children';
import { tempFolder } from '../support/folders';
import { indexPath } from '../support/paths';

export const programPath = (name: string) => join(__dirname, 'programs', name);

/** What every program of these tests starts with. `spin` takes CPU time, so a loaded machine gives no fewer samples. */
export const PRELUDE = `
  const assert = require('node:assert');
  const { startSampling, track } = require(${JSON.stringify(indexPath)});
  const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  const cpuMs = () => { const { user, system } = process.cpuUsage(); return (user + system) / 1000; };
  function spin(ms) { for (const end = cpuMs() + ms, late = performance.now() + ms; cpuMs() < end || performance.now() < late; ) for (let i = 0; i < 2e4; i++) globalThis.sink = i; }
`;

/** An async function for a program. Node calls back from native code through its trampoline only under async hooks. */
export const HAS_HOOKS = `() => new Promise((resolve) => setTimeout(() =>
  require('node:fs').stat('.', () => resolve(new Error().stack.includes('callbackTrampoline'))), 1))`;

export const load = (folder: string, name = 'out.prof') => loadProfileData([join(folder, name)]);

type ProgramOptions = ChildOptions & { readonly flags?: readonly string[] };

/** Runs the body of an async function. */
export async function runProgram(body: string, options: ProgramOptions = {}) {
  const folder = tempFolder({ 'app.js': `${PRELUDE} (async () => { ${body} })();` });
  const ending = await succeeded(runNode([...(options.flags ?? []), 'app.js'], { cwd: folder, ...options }));
  return { ...ending, folder };
}

/** The same, while one sampler runs. */
export async function sampled(body: string, options?: ProgramOptions, sampling = '{ rate: 2000 }') {
  const program = `const sampler = startSampling(${sampling}); ${body}; sampler.stop().save('out.prof');`;
  const ending = await runProgram(program, options);
  return { ...ending, data: load(ending.folder) };
}

export const trackedIn = (data: ProfileData): TrackedCalls => data.streams[0].tracked!;

export function durationsOf(stream: Stream, name: string): Durations {
  return stream.tracked!.durations.find((durations) => durations.name === name)!;
}

export function countsIn({ tracked }: Stream): Record<string, number> {
  return Object.fromEntries(tracked?.durations.map(({ name, count }) => [name, count]) ?? []);
}

export function nameOfCall({ durations, calls }: TrackedCalls, call: number): string {
  return call === NONE ? 'none' : durations[calls.name[call]].name;
}

export function rowsNamed(tracked: TrackedCalls, name: string): number[] {
  return [...tracked.calls.name.keys()].filter((call) => nameOfCall(tracked, call) === name);
}

/** From the root. */
export function framesOf({ stacks }: ProfileData, stack: number): number[] {
  const frames = [];
  for (; stack !== NONE; stack = stacks.parent[stack]) frames.unshift(stacks.frame[stack]);
  return frames;
}

export function functionsOf(data: ProfileData, stack: number): string[] {
  return framesOf(data, stack).map((frame) => data.functions[data.frames.function[frame]].name);
}

/** The names of the calls that the samples inside a function belong to. */
export function ownersOf(data: ProfileData, functionName: string, stream = data.streams[0]): string[] {
  const owners = new Set<string>();
  stream.samples.stack.forEach((stack, row) => {
    if (functionsOf(data, stack).includes(functionName))
      owners.add(nameOfCall(stream.tracked!, stream.tracked!.callOfSample[row]));
  });
  return [...owners].sort();
}

/** The weighted waits of a name's calls in milliseconds, by the source text of their sites from the root. */
export function waitsOf(data: ProfileData, name: string): Map<string, number> {
  const tracked = trackedIn(data);
  const { waits, calls } = tracked;
  const totals = new Map<string, number>();
  waits.call.forEach((call, row) => {
    if (nameOfCall(tracked, call) !== name) return;
    const sites = framesOf(data, waits.stack[row]).map((frame) =>
      data.sites[data.frames.site[frame]]?.text(),
    );
    const key = sites.join(' > ');
    totals.set(key, (totals.get(key) ?? 0) + (calls.weight[call] * waits.durationMicros[row]) / 1000);
  });
  return totals;
}
