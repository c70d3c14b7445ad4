// The ways to run a program. Each gives the words before its command, Node's flags, or variables.
// `ownText` is all that the profiler may add to stderr in that mode. Any other warning of its is a difference.
import { join } from 'node:path';

const REGISTER = ['--require', 'profiler/register'];

/** From its headline to its last line. It is written at once, so none of the program's text lies between them. */
const EXIT_REPORT = /^profiler: [\d,]+ samples? [^]*?^The profile holds source text.*\n/gm;
const START_NOTICE = /^profiler: Writing a profile to \S+ every 1 s, .*\n/gm;

const underRun = (profiles, ...flags) => ({
  launcher: ['profiler', 'run', '-o', join(profiles, 'run.prof'), ...flags, '--'],
});

export const MODES = {
  plain: { launch: () => ({}) },
  run: { launch: (profiles) => underRun(profiles), ownText: EXIT_REPORT },
  register: {
    launch: (profiles) => ({ nodeFlags: REGISTER, env: { PROFILER_OUTPUT: join(profiles, 'run.prof') } }),
    ownText: EXIT_REPORT,
  },
  continuous: {
    launch: (profiles) => ({
      nodeFlags: REGISTER,
      env: { PROFILER_ROTATE: '1s', PROFILER_OUTPUT: profiles },
    }),
    ownText: START_NOTICE,
  },
  attach: {
    launch: () => ({ nodeFlags: REGISTER, env: { PROFILER_MODE: 'standby' } }),
    attaches: true,
  },
  track: {
    launch: (profiles) => underRun(profiles, '--track', 'http'),
    ownText: EXIT_REPORT,
    tracksRequests: true,
  },
};
