// Jest, which runs a test in a child process and in a context of its own.
import { anyContent, anyDuration } from '../masks.mjs';

export const jest = {
  app: 'jest',
  packages: ['jest'],
  drive: (trial) =>
    trial.run('tests', ['node_modules/jest/bin/jest.js'], {
      file: 'app/sum.test.js',
      test: 'writes a snapshot',
    }),
  plain: { 'tests stderr': /1 failed, 1 passed/, 'tests status': /^1$/ },
  masks: [
    // Only a slow test is given a time.
    [/stderr$/, / \([\d.]+ m?s\)/g, ''],
    anyDuration(/stderr$/),
    [/perf-cache/, /,\d+\]/, ',TIME]'],
    // It holds the time at which each file was changed, in binary.
    anyContent(/haste-map/),
  ],
};
