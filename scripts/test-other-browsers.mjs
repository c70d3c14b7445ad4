// Runs the page's tests whose outcome can depend on the browser, in Firefox and WebKit.
// Usage: npm run test:other-browsers -- [--all] [firefox|webkit...]
import { parseArgs } from 'node:util';
import { main, run } from './lib/project.mjs';

await main(() => {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { all: { type: 'boolean' } },
  });
  const filters = ['test/viewer/browser.test.ts', ...(values.all ? [] : ['--tags-filter=by-browser'])];
  run(process.execPath, ['scripts/setup.mjs']);
  for (const name of positionals.length > 0 ? positionals : ['firefox', 'webkit']) {
    console.error(`\nTesting the page in ${name}`);
    const env = { ...process.env, TEST_BROWSER: name };
    run(process.execPath, ['node_modules/vitest/vitest.mjs', 'run', ...filters], { env });
  }
});
