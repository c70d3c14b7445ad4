// Runs the tests under each supported Node major but the running one, or under those named. What `npm test` has
// covered is not all repeated: none runs the browser, and the middle majors run only what depends on Node.
import { delimiter, join } from 'node:path';
import { chosenMajors, installedNode, officialNode, RELEASES } from './lib/nodes.mjs';
import { main, run } from './lib/project.mjs';

const middleMajors = Object.keys(RELEASES).slice(1, -1);

await main(() => {
  const named = process.argv.slice(2);
  for (const major of chosenMajors(named)) {
    if (named.length === 0 && process.versions.node.startsWith(`${major}.`)) continue;
    const node = process.platform === 'linux' ? officialNode(major) : installedNode(major);
    if (!node)
      throw new Error(`put micromamba on PATH to get Node ${major}, or a Node in NODES_DIR/${major}`);
    const scope = process.env.TEST_SCOPE || (middleMajors.includes(major) ? 'engine' : 'no-browser');
    console.error(`\nTesting on Node ${node.version} (TEST_SCOPE=${scope})`);
    run('npm', ['test'], {
      env: {
        ...process.env,
        PATH: join(node.prefix, 'bin') + delimiter + process.env.PATH,
        SKIP_GIT_INSTALL: '1',
        TEST_SCOPE: scope,
      },
    });
  }
});
