// Decides, from outside, whether a Node process could load our engine, and what it is to load.
import { existsSync, statSync } from 'node:fs';
import { hostName } from '../../modes/continuous/rotating';
import { addonPath } from '../../base/location';
import { abiOf, whyNoNativeEngine } from '../../sampling/native-targets';
import { settingsFromVariables } from '../../sampling/options';
import { describeStream, limitsOptimizer } from '../../sampling/recorder';
import { hidesNamespaces, isInOtherNetwork, statusOf, variableOf } from '../processes';
import { flagsOf } from './node-flags';
import { type EngineOrder, Refused } from './order';

function sharesWithUs(pid: number, theirs: string, ours: string): boolean {
  const [their, our] = [`/proc/${pid}/${theirs}`, ours].map((path) =>
    statSync(path, { throwIfNoEntry: false }),
  );
  return their?.dev === our?.dev && their?.ino === our?.ino;
}

function mayKeepSources(pid: number): boolean {
  try {
    return settingsFromVariables({ PROFILER_SOURCES: variableOf(pid, 'PROFILER_SOURCES') }).sources;
  } catch {
    // Whoever mistyped the value meant to withhold them.
    return false;
  }
}

function addonFor(node: string): string {
  const unsupported = whyNoNativeEngine({
    platform: process.platform,
    arch: process.arch,
    versions: { node },
  });
  if (unsupported) throw new Refused('noEngine', unsupported);
  const path = addonPath(abiOf(node));
  if (existsSync(path)) return path;
  const why = `it runs Node ${node}, for which this install has no addon. Install the tarball, or run \`npm rebuild profiler\` with that Node`;
  throw new Refused('noEngine', why);
}

/** Throws a `Refused` if the process could not load the engine, or we could not then reach it. */
export function engineFor(pid: number, node: string): Omit<EngineOrder, 'entersStandby' | 'ignoresParent'> {
  const status = statusOf(pid);
  if (!status) throw new Refused('ended');
  if (status.isStopped) throw new Refused('stopped');
  if (![status.user, 0].includes(process.geteuid?.() ?? 0)) throw new Refused('user');
  if (hidesNamespaces()) throw new Refused('sandbox');
  if (isInOtherNetwork(pid) || !sharesWithUs(pid, 'ns/pid', '/proc/self/ns/pid'))
    throw new Refused('container');
  const path = addonFor(node);
  if (!sharesWithUs(pid, `root${path}`, path)) throw new Refused('files', path);
  const ours = JSON.parse(describeStream({ host: hostName() }, 'native')) as object;
  const optimizes = limitsOptimizer(flagsOf(pid)) ? false : undefined;
  const description = { ...ours, pid, parentPid: status.parent, node, optimizes };
  return { addonPath: path, description, mayKeepSources: mayKeepSources(pid) };
}
