// Reads the mode, and the settings of continuous mode, from flags and variables.
import { checkValue, oneOf, optionError } from '../../base/options';
import { pushFromVariables } from '../pushing/settings';
import type { ContinuousRequest, LabelledValue } from './plan';

/** Flags of `profiler run`, which overrule the variables. */
export interface ModeFlags {
  readonly output?: string;
  readonly mode?: string;
  readonly rotate?: string;
  readonly maxDisk?: string;
  readonly push?: string;
}

const MODES = ['run', 'continuous', 'standby', 'off'] as const;
type Mode = (typeof MODES)[number];

const MODE = { ...oneOf(MODES), expected: `one of ${MODES.join(', ')}` };

const FLAG_AND_VARIABLE = {
  mode: ['--mode', 'PROFILER_MODE'],
  rotate: ['--rotate', 'PROFILER_ROTATE'],
  maxDisk: ['--max-disk', 'PROFILER_MAX_DISK'],
  push: ['--push', 'PROFILER_PUSH_URL'],
} as const;

function given(
  name: keyof typeof FLAG_AND_VARIABLE,
  env: NodeJS.ProcessEnv,
  flags: ModeFlags,
): LabelledValue {
  const [flag, variable] = FLAG_AND_VARIABLE[name];
  const [label, text] =
    flags[name] === undefined ? [variable, env[variable] || undefined] : [flag, flags[name]];
  return [label, text?.trim().toLowerCase()];
}

/**
 * The mode of a run. A setting such as PROFILER_ROTATE implies continuous mode. PROFILER_MODE overrules those
 * variables, so that one variable can turn a deployment's profiling off.
 */
export function modeFromVariables(env: NodeJS.ProcessEnv, flags: ModeFlags): Mode {
  const [label, named] = given('mode', env, flags);
  if (named !== undefined) checkValue(label, named, MODE);
  const mode = named as Mode | undefined;
  const implying = ['rotate', 'maxDisk', 'push'] as const;
  const flag = implying.find((name) => flags[name] !== undefined);
  if (flag && flags.mode !== undefined && mode !== 'continuous')
    throw optionError(
      `${FLAG_AND_VARIABLE[flag][0]} is for continuous mode, and cannot go with --mode ${mode}.`,
    );
  if (mode && !flag) return mode;
  return implying.some((name) => given(name, env, flags)[1] !== undefined) ? 'continuous' : 'run';
}

export function continuousFromVariables(env: NodeJS.ProcessEnv, flags: ModeFlags): ContinuousRequest {
  const push = pushFromVariables(env, flags.push === undefined ? undefined : { url: ['--push', flags.push] });
  const folder = flags.output ?? (env.PROFILER_OUTPUT || (push ? undefined : 'profiles'));
  return { folder, push, rotate: given('rotate', env, flags), maxDisk: given('maxDisk', env, flags) };
}
