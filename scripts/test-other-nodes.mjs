// Runs the tests that can depend on V8 or on Node's internals under each supported Node major but the running one.
// Usage: npm run test:other-nodes -- [--all] [MAJOR...]
import { readdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { parseArgs } from 'node:util';
import { chosenMajors, installedNode, officialNode, otherMajors } from './lib/nodes.mjs';
import { main, root, run } from './lib/project.mjs';

/** The folders of test/ that `npm test` covers for every major. A folder that is not listed runs on each. */
const PORTABLE = [
  ...['analysis', 'api', 'architecture', 'base', 'cli', 'e2e', 'formats', 'golden', 'html', 'phrases'],
  ...['platforms', 'profile', 'push', 'query', 'report', 'sources', 'stats', 'viewer', 'wire'],
];

function filtersOfWhatCanDiffer() {
  const folders = readdirSync(join(root, 'test')).filter((name) => !PORTABLE.includes(name));
  return ['--tags-filter=!portable', ...folders.map((name) => `test/${name}`)];
}

function testOn(major, filters) {
  const node = process.platform === 'linux' ? officialNode(major) : installedNode(major);
  if (!node) throw new Error(`put micromamba on PATH to get Node ${major}, or a Node in NODES_DIR/${major}`);
  console.error(`\nTesting on Node ${node.version}`);
  const bin = join(node.prefix, 'bin');
  const env = { ...process.env, PATH: bin + delimiter + process.env.PATH };
  run(join(bin, 'node'), ['scripts/build-addon.mjs'], { env });
  run(join(bin, 'node'), ['scripts/build-fallback.mjs'], { env });
  run(join(bin, 'node'), ['node_modules/vitest/vitest.mjs', 'run', ...filters], { env });
}

await main(() => {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { all: { type: 'boolean' } },
  });
  const majors = positionals.length > 0 ? chosenMajors(positionals) : otherMajors();
  // One dist/ serves every major.
  run(process.execPath, ['scripts/setup.mjs', '--no-addon']);
  const failed = majors.filter((major) => {
    try {
      testOn(major, values.all ? [] : filtersOfWhatCanDiffer());
      return false;
    } catch (error) {
      // The other majors still run, since it helps to know which of them share the failure.
      console.error(error.message);
      return true;
    }
  });
  if (failed.length > 0) throw new Error(`the tests failed on Node ${failed.join(', ')}`);
});
