// Gets the official Nodes, installs the peers and workloads in .cache/bench, and builds what is out of date.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { addonPath, builtFrom, compileAddon, sourcesDigest } from '../lib/addon.mjs';
import { sourcesIn } from '../lib/native-sources.mjs';
import { gypEnvironment } from '../lib/node-gyp.mjs';
import { officialNode } from '../lib/nodes.mjs';
import { require, root, run } from '../lib/project.mjs';

export const benchFolder = join(root, '.cache/bench');

const FLOOR_SOURCE = join(import.meta.dirname, 'floor.cc');

function installPeers() {
  if (fs.existsSync(join(benchFolder, 'node_modules'))) return;
  fs.cpSync(join(import.meta.dirname, 'package.json'), join(benchFolder, 'package.json'));
  run('npm', ['install', '--ignore-scripts', '--silent'], { cwd: benchFolder });
}

/** It uses only Node-API and libuv, so one build serves every major. */
function buildFloor({ prefix }) {
  const [floor, stamp] = ['floor.node', 'floor-built-from'].map((name) => join(benchFolder, name));
  const digest = createHash('sha256')
    .update(sourcesDigest())
    .update(fs.readFileSync(FLOOR_SOURCE))
    .digest('hex');
  if (fs.existsSync(stamp) && fs.readFileSync(stamp, 'utf8') === digest) return;
  console.error('Building the floor');
  const sources = [FLOOR_SOURCE, ...sourcesIn(join(root, 'native/platform/linux'))];
  const includes = ['-Inative', '-I', join(prefix, 'include/node')];
  run('c++', ['-std=c++17', '-O2', '-shared', '-fPIC', ...includes, ...sources, '-o', floor]);
  fs.writeFileSync(stamp, digest);
}

function buildV8ProfilerNext(node) {
  const folder = join(benchFolder, 'node_modules/v8-profiler-next');
  const binding = join(folder, `build/binding/Release/node-v${node.abi}-linux-${process.arch}/profiler.node`);
  if (fs.existsSync(binding)) return;
  console.error('Building v8-profiler-next');
  fs.writeFileSync(join(folder, 'config.gypi'), '{}');
  const env = gypEnvironment(node);
  env.CXXFLAGS = `${env.CXXFLAGS ?? ''} -w`;
  run(node.path, [require.resolve('node-gyp/bin/node-gyp.js'), 'configure', 'build'], {
    cwd: folder,
    env,
    stdio: 'ignore',
  });
  fs.mkdirSync(dirname(binding), { recursive: true });
  fs.copyFileSync(join(folder, 'build/Release/profiler.node'), binding);
}

/** Gives the paths of Node 24 and 26, by major. */
export function setUp() {
  if (process.platform !== 'linux') throw new Error('the benchmark runs only on Linux');
  const [node24, node26] = [officialNode(24), officialNode(26)];
  for (const node of [node24, node26])
    if (builtFrom(addonPath(node.abi)).sources !== sourcesDigest()) compileAddon(node);
  installPeers();
  buildFloor(node24);
  buildV8ProfilerNext(node24);
  return { 24: node24.path, 26: node26.path };
}
