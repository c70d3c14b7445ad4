// Compiles v8-profiler-next for the running Node, so that tests can run that engine. Its own install script is
// denied in this checkout: it tries a download first, and deletes what was built for other Nodes.
import { copyFileSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { runNodeGyp } from './lib/node-gyp.mjs';
import { main, root } from './lib/project.mjs';

const NEWEST_MAJOR_IT_COMPILES_ON = 24;

await main(() => {
  const { platform, arch, versions } = process;
  const folder = join(root, 'node_modules/v8-profiler-next');
  const target = join(
    folder,
    `build/binding/Release/node-v${versions.modules}-${platform}-${arch}/profiler.node`,
  );
  // Elsewhere the tests need no compiler, and leave this engine out.
  if (platform !== 'linux') return;
  if (Number.parseInt(versions.node) > NEWEST_MAJOR_IT_COMPILES_ON || existsSync(target)) return;
  console.error(`Building v8-profiler-next for Node ${versions.node}`);
  writeFileSync(join(folder, 'config.gypi'), '{}');
  process.env.CXXFLAGS = `${process.env.CXXFLAGS ?? ''} -w`;
  runNodeGyp(['configure', 'build'], folder);
  mkdirSync(dirname(target), { recursive: true });
  copyFileSync(join(folder, 'build/Release/profiler.node'), target);
});
