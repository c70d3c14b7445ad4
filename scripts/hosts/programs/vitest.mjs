// Vitest, in a child process and then in a worker thread.
import { anyDuration } from '../masks.mjs';

export const vitest = {
  app: 'vitest',
  packages: ['vitest'],
  drive: (trial) =>
    trial.run('tests', ['node_modules/vitest/vitest.mjs', 'run'], {
      file: 'app/sum.test.mjs',
      call: /checksum/,
      test: 'writes a snapshot',
    }),
  plain: { 'tests stdout': /2 failed \| 2 passed/, 'tests status': /^1$/ },
  masks: [
    anyDuration(/stdout$/),
    [/stdout$/, /\d\d:\d\d:\d\d/, 'CLOCK'],
    [/results\.json$/, /"duration":[\d.]+/g, '"duration":TIME'],
  ],
};
