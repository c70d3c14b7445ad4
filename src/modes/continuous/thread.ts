// Continuous and standby mode, as `register` and `profiler run` begin them.
import { say } from '../../base/messages';
import { optionError } from '../../base/options';
import { loadAddon } from '../../sampling/addon';
import { standByNatively } from '../../sampling/native-engine';
import { type Settings, settingsFromVariables, wantsAppend } from '../../sampling/options';
import { announceFlags, describeStream, sayOnce, tryNative } from '../../sampling/recorder';
import { refreshProbes, running } from '../../sampling/running';
import { followSpansIfAsked } from '../follow-spans';
import { trackTargets } from '../track-targets';
import type { Run } from '../whole-run/run';
import { type ContinuousPlan, newRunName, prepareRotation } from './plan';
import { hostName, startPushing, startRotating } from './rotating';
import { continuousFromVariables, type ModeFlags, modeFromVariables } from './variables';

function refuseUnsupported(settings: Settings & { append: boolean }, mode: string): void {
  const unsupported = [
    'until',
    'counts',
    'for',
    'append',
    ...(mode === 'standby' ? ['track' as const] : []),
  ] as const;
  const name = unsupported.find((one) => settings[one]);
  if (name) throw optionError(`--${name} or PROFILER_${name.toUpperCase()} cannot go with ${mode} mode.`);
}

/**
 * Makes the plan of a run in continuous or standby mode, in its root. Returns undefined in the default mode, and an
 * object with no plan if the mode is `off`.
 */
export function beginContinuous(
  env: NodeJS.ProcessEnv,
  flags: ModeFlags = {},
  given?: Settings,
): Pick<Run, 'continuous'> | undefined {
  const mode = modeFromVariables(env, flags);
  if (mode === 'run') return undefined;
  if (mode === 'off') return {};
  const settings = given ?? settingsFromVariables(env);
  refuseUnsupported({ ...settings, append: wantsAppend(env) }, mode);
  const plan = { ...settings, run: newRunName(), engine: env.PROFILER_ENGINE };
  if (mode === 'standby') {
    if (plan.memory) say('Standby samples no memory until `profiler attach --memory` asks for that.');
    return { continuous: plan };
  }

  const request = continuousFromVariables(env, flags);
  const rotation = prepareRotation(request);
  announceFlags(plan);
  const { push } = request;
  const { folder, everyMillis } = rotation;
  const isTemporary = request.folder === undefined;
  // Pushing ends by itself with this thread.
  const pushing = push && startPushing(push, { folder, run: plan.run, isTemporary });
  const origin = push && pushing?.isActive ? new URL(push.destination().url).origin : undefined;
  if (push && isTemporary) {
    // The folder is named now, since a process that is killed could not name it at its end.
    if (origin)
      say(
        `Pushing a profile to ${origin} every ${everyMillis / 1000} s. Files wait in ${folder} until they are sent.`,
      );
    // These files exist only to be pushed, and source text is never pushed, so they leave it out.
    return { continuous: { ...plan, rotation, sources: false } };
  }
  const cap =
    rotation.maxBytes < 1e9
      ? `${Math.round(rotation.maxBytes / 1e6)} MB`
      : `${Math.round(rotation.maxBytes / 1e8) / 10} GB`;
  const holds = settings.sources ? ' The files hold source text; PROFILER_SOURCES=0 leaves it out.' : '';
  const sent = origin ? ` Each is also pushed to ${origin}.` : '';
  say(
    `Writing a profile to ${folder} every ${everyMillis / 1000} s, and keeping the latest ${cap}.${sent}${holds}`,
  );
  return { continuous: { ...plan, rotation } };
}

/** Runs `start`, or returns why the native engine is not available. */
function nativeOnly<Started extends object>(
  { engine }: ContinuousPlan,
  start: () => Started,
): Started | string {
  return engine === 'inspector' || engine === 'v8-profiler-next'
    ? `PROFILER_ENGINE is ${engine}`
    : tryNative(start);
}

/** For `profiler run`. Its children say nothing of their engine, and in this mode no report follows that would. */
export function announceFallback(plan: ContinuousPlan): void {
  const native = plan.rotation && plan.engine !== 'native' ? nativeOnly(plan, loadAddon) : undefined;
  if (typeof native === 'string')
    say(`sampling with a fallback engine, whose results are approximate, because ${native}.`);
}

/** Returns why the thread cannot stand by, if so. Only the native engine listens for `attach`. */
function standBy(plan: ContinuousPlan): string | undefined {
  const probe = nativeOnly(plan, () =>
    standByNatively(describeStream({ host: hostName(), traces: plan.traces }, 'native'), plan.sources),
  );
  if (typeof probe === 'string') return probe;
  running.standingBy.add(probe);
  running.tracesInStandby ||= plan.traces;
  refreshProbes();
  return undefined;
}

/** Starts the plan on this thread. Every thread of the run calls it, the root too. Throws if no engine can run. */
export function joinContinuous(plan: ContinuousPlan, isRoot: boolean): void {
  if (plan.rotation) startRotating(plan, !isRoot);
  const isOnFallback = plan.rotation && running.probes.size === 0;
  const failure = isOnFallback ? undefined : standBy(plan);
  if (failure) sayOnce(`Process ${process.pid} cannot be attached to: ${failure}.`);
  trackTargets(plan);
  followSpansIfAsked(plan);
}
