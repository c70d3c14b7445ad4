// Runs a slice of the tests as macOS and Windows would: on the inspector engine, without those that need the native one.
// For all of them, set PROFILER_ENGINE=inspector for `npm test`.
import { main, run } from './lib/project.mjs';

/** Whole runs through `run`, `register` and the API, with their children, workers, endings and tracked calls. */
const SLICE = [
  ...['run', 'register', 'descendants', 'endings', 'captures'].map((name) => `test/modes/${name}.test.ts`),
  'test/tracking/track.test.ts',
  'test/e2e/bundling.test.ts',
];

await main(() => {
  run(process.execPath, ['scripts/setup.mjs', '--no-addon']);
  run(process.execPath, ['scripts/build-fallback.mjs']);
  run(process.execPath, ['node_modules/vitest/vitest.mjs', 'run', ...SLICE], {
    env: { ...process.env, PROFILER_ENGINE: 'inspector' },
  });
});
