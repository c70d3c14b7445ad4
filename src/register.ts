/* eslint-disable @typescript-eslint/no-require-imports -- An import could not be caught. */
// The entry point of `--require profiler/register`. NODE_OPTIONS can make any Node load this file, even an old one, so
// it uses only syntax that they all parse.
try {
  const { sampleThread } = require('./modes/preload') as typeof import('./modes/preload');
  sampleThread((output, holdsSources) => {
    (
      require('./modes/exit-report/print-summary') as typeof import('./modes/exit-report/print-summary')
    ).printSummary(output, holdsSources);
  });
} catch (error) {
  const cause = String(error).split('\n')[0];
  const fix = cause.includes('Dynamic require') ? '; mark "profiler" as external in the bundler' : '';
  console.error(
    `profiler: could not load on Node ${process.versions.node} (${cause})${fix}. The program runs unsampled.`,
  );
}

export {};
