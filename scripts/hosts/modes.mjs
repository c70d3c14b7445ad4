// The ways to run a program. Each gives the words before its command, Node's flags, or variables.
// `ownText` is all that the profiler may add to stderr in that mode.
import { join } from 'node:path';
import { AT_EXIT, OUTPUT_IN_USE, ROTATION_BEGINS } from './own-text.mjs';

const REGISTER = ['--require', 'profiler/register'];

const underRun = (profiles, ...flags) => ({
  launcher: ['profiler', 'run', '-o', join(profiles, 'run.prof'), ...flags, '--'],
});

export const MODES = {
  plain: { launch: () => ({}) },
  run: { launch: (profiles) => underRun(profiles), ownText: AT_EXIT, timesTests: true },
  register: {
    launch: (profiles) => ({ nodeFlags: REGISTER, env: { PROFILER_OUTPUT: join(profiles, 'run.prof') } }),
    ownText: [...AT_EXIT, OUTPUT_IN_USE],
  },
  continuous: {
    launch: (profiles) => ({
      nodeFlags: REGISTER,
      env: { PROFILER_ROTATE: '1s', PROFILER_OUTPUT: profiles },
    }),
    ownText: [ROTATION_BEGINS],
  },
  attach: {
    launch: () => ({ nodeFlags: REGISTER, env: { PROFILER_MODE: 'standby' } }),
    attaches: true,
  },
  track: {
    launch: (profiles) => underRun(profiles, '--track', 'http'),
    ownText: AT_EXIT,
    tracksRequests: true,
    samplesMemory: true,
  },
};
