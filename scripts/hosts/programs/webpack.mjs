// A production build with a loader of the project's own, minified on worker threads.
import { anyDuration } from '../masks.mjs';

export const webpack = {
  app: 'webpack',
  packages: ['webpack'],
  drive: (trial) => trial.run('build', ['build.js'], { file: 'app/stamp-loader.js' }),
  plain: { 'build stdout': /compiled successfully/, 'file app/dist/main.js': /console\.log\(0?x?[\da-f]+\)/ },
  masks: [anyDuration(/stdout$/)],
};
