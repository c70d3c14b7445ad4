// The ways to run a program. Each gives the words before its command, Node's flags, or variables.
import { join } from 'node:path';

const REGISTER = ['--require', 'profiler/register'];

/** From its headline to its last line, so that whatever is written after it is still compared. */
const EXIT_REPORT = /^profiler: [\d,]+ samples? [^]*?^The profile holds source text.*\n/gm;

const underRun = (profiles, ...flags) => ({
  launcher: ['profiler', 'run', '-o', join(profiles, 'run.prof'), ...flags, '--'],
});

export const MODES = {
  plain: { launch: () => ({}) },
  run: { launch: (profiles) => underRun(profiles) },
  register: {
    launch: (profiles) => ({ nodeFlags: REGISTER, env: { PROFILER_OUTPUT: join(profiles, 'run.prof') } }),
    withoutReport: (stderr) => stderr.replace(EXIT_REPORT, ''),
  },
  continuous: {
    launch: (profiles) => ({
      nodeFlags: REGISTER,
      env: { PROFILER_ROTATE: '1s', PROFILER_OUTPUT: profiles },
    }),
  },
  attach: {
    launch: () => ({ nodeFlags: REGISTER, env: { PROFILER_MODE: 'standby' } }),
    attaches: true,
  },
  track: { launch: (profiles) => underRun(profiles, '--track', 'http'), tracksRequests: true },
};
