import { availableParallelism } from 'node:os';
import { configDefaults, defineConfig } from 'vitest/config';
import { FailureLog } from './test/support/failure-log.mts';
import { quickFiles } from './test/support/quick-files.mts';

const quick = quickFiles(import.meta.dirname);
const { FAILURE_LOG } = process.env;

// Tests that sample run the built package in child processes of the Node that runs Vitest.
export default defineConfig({
  test: {
    projects: [
      { extends: true, test: { name: 'quick', include: quick, setupFiles: 'test/support/quick-guard.ts' } },
      {
        extends: true,
        test: {
          name: 'built',
          include: ['test/**/*.test.ts'],
          exclude: [...configDefaults.exclude, ...quick],
        },
      },
    ],
    // CI runs the tests beside the linters, on two cores. A test that samples a real process can be upset by that, so
    // it gets a second try, and is named in the log if it needed one.
    ...(FAILURE_LOG && { retry: 1, reporters: ['default', new FailureLog(FAILURE_LOG)] }),
    tags: [
      { name: 'portable', description: 'Cannot differ between Node majors, and so runs on one.' },
      { name: 'by-browser', description: 'Can differ between browsers, and so runs in each.' },
    ],
    // Starting a worker and importing src/ anew for each file would take longer than most files' tests.
    isolate: false,
    // Time limits only catch hangs, so they allow for a busy machine.
    testTimeout: 120_000,
    hookTimeout: 600_000,
    // Many tests wait for a timer or a signal, and the extra workers use the cores meanwhile.
    maxWorkers: availableParallelism() + 2,
  },
});
