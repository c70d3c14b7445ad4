// Installs the peers and workloads in .cache/bench, and builds the floor and v8-profiler-next for one Node.
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { sourcesIn } from '../lib/native-sources.mjs';
import { gypEnvironment, ownHeaders } from '../lib/node-gyp.mjs';
import { installedNode } from '../lib/nodes.mjs';
import { require, root, run } from '../lib/project.mjs';

export const benchFolder = join(root, '.cache/bench');

/** Gives the path of that Node. */
export function setUp(major) {
  const isRunning = process.versions.node.startsWith(`${major}.`);
  const headers = (isRunning && ownHeaders()) || installedNode(major);
  if (!headers)
    throw new Error(`Node ${major} is not at hand: install micromamba, or name the majors to run`);
  const node = isRunning ? process.execPath : join(headers.prefix, 'bin/node');

  if (!fs.existsSync(join(benchFolder, 'node_modules'))) {
    fs.cpSync(join(root, 'scripts/bench/package.json'), join(benchFolder, 'package.json'));
    run('npm', ['install', '--ignore-scripts', '--silent'], { cwd: benchFolder });
  }

  const sources = ['scripts/bench/floor.cc', ...sourcesIn(join(root, 'native/platform/linux'))];
  const includes = ['include/node', 'include'].flatMap((folder) => ['-I', join(headers.prefix, folder)]);
  const floor = join(benchFolder, `floor-${headers.abi}.node`);
  run('c++', ['-std=c++17', '-O2', '-shared', '-fPIC', '-Inative', ...includes, ...sources, '-o', floor]);

  const folder = join(benchFolder, 'node_modules/v8-profiler-next');
  const binding = join(
    folder,
    `build/binding/Release/node-v${headers.abi}-linux-${process.arch}/profiler.node`,
  );
  // It does not compile against Node 26.
  if (!fs.existsSync(binding) && major < 26) {
    fs.writeFileSync(join(folder, 'config.gypi'), '{}');
    const env = gypEnvironment(headers);
    env.CXXFLAGS = `${env.CXXFLAGS ?? ''} -w`;
    run(node, [require.resolve('node-gyp/bin/node-gyp.js'), 'configure', 'build'], {
      cwd: folder,
      env,
      stdio: 'ignore',
    });
    fs.mkdirSync(dirname(binding), { recursive: true });
    fs.copyFileSync(join(folder, 'build/Release/profiler.node'), binding);
  }
  return node;
}
