import { configDefaults, defineConfig } from 'vitest/config';

const IN_A_BROWSER = ['test/viewer/browser.test.ts'];

/** What these check does not depend on the engine or on Node's internals. A test that is not listed runs everywhere. */
const PORTABLE = [
  'test/{analysis,formats,html,profile,report,stats,viewer}/**',
  'test/cli/{calls,compare,export,private-outputs,report}.test.ts',
  'test/e2e/{bundling,exit-report,output-file,readme}.test.ts',
  'test/push/{command,post,requests}.test.ts',
];

/** scripts/test-other-nodes.mjs sets TEST_SCOPE. */
const LEFT_OUT: Record<string, string[] | undefined> = {
  all: [],
  'no-browser': IN_A_BROWSER,
  engine: [...IN_A_BROWSER, ...PORTABLE],
};

const leftOut = LEFT_OUT[process.env.TEST_SCOPE || 'all'];
if (!leftOut) throw new Error(`TEST_SCOPE must be one of ${Object.keys(LEFT_OUT).join(', ')}.`);

// Tests that sample run the built package in child processes of the Node that runs Vitest.
export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    exclude: [...configDefaults.exclude, ...leftOut],
    // Time limits only catch hangs, so they allow for a busy machine.
    testTimeout: 120_000,
    hookTimeout: 600_000,
    // Vitest's default leaves one core unused, which is half of a small machine.
    maxWorkers: '100%',
  },
});
