// Every build of the addon lands in prebuilds/, named by its ABI, as each Node major needs its own.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { runNodeGyp } from './node-gyp.mjs';
import { root } from './project.mjs';

const prebuildsFor = (arch) => join(root, 'prebuilds', `${process.platform}-${arch}`);
const prebuilds = prebuildsFor(process.arch);
const buildFolder = (abi) => join(root, '.cache/addon', abi);
const stampPath = (abi) => join(buildFolder(abi), 'built-from');

export const addonPath = (abi, arch = process.arch) =>
  join(prebuildsFor(arch), `profiler.abi${abi}.glibc.node`);

function sourcesDigest() {
  const hash = createHash('sha256');
  const files = fs.readdirSync(join(root, 'native'), { recursive: true }).map((name) => join('native', name));
  for (const file of ['binding.gyp', 'scripts/lib/native-sources.mjs', ...files.sort()]) {
    if (fs.statSync(join(root, file)).isFile()) hash.update(file).update(fs.readFileSync(join(root, file)));
  }
  return hash.digest('hex');
}

/** Deletes each binary that was built from other sources than today's, or that would shadow a fresh one. */
export function removeStaleAddons() {
  for (const type of ['Release', 'Debug']) {
    fs.rmSync(join(root, 'build', type, 'profiler.node'), { force: true });
  }
  const digest = sourcesDigest();
  for (const name of fs.existsSync(prebuilds) ? fs.readdirSync(prebuilds) : []) {
    const abi = /\.abi(\d+)\./.exec(name)?.[1];
    if (!abi || join(prebuilds, name) !== addonPath(abi)) continue;
    const isFresh = fs.existsSync(stampPath(abi)) && fs.readFileSync(stampPath(abi), 'utf8') === digest;
    if (!isFresh) fs.rmSync(addonPath(abi));
  }
}

export function prepareBuildFolder(folder) {
  fs.mkdirSync(folder, { recursive: true });
  fs.copyFileSync(join(root, 'binding.gyp'), join(folder, 'binding.gyp'));
  for (const name of ['native', 'scripts']) {
    fs.rmSync(join(folder, name), { force: true });
    fs.symlinkSync(`../../../${name}`, join(folder, name));
  }
}

/**
 * Compiles the addon, reusing the object files of its last build. `node` has the `version` and `abi` to build for,
 * and the `prefix` of its headers unless node-gyp must download them. The default is the running Node.
 */
export function compileAddon(node) {
  const { version, abi } = node ?? { version: process.versions.node, abi: process.versions.modules };
  const digest = sourcesDigest();
  const folder = buildFolder(abi);
  prepareBuildFolder(folder);
  console.error(`Building the addon for Node ${version}`);
  runNodeGyp(['configure', 'build'], folder, node);

  // Renamed into place, since writing over a loaded library would crash the processes that use it.
  const target = addonPath(abi);
  fs.mkdirSync(dirname(target), { recursive: true });
  fs.copyFileSync(join(folder, 'build/Release/profiler.node'), `${target}.new`);
  fs.renameSync(`${target}.new`, target);
  fs.writeFileSync(stampPath(abi), digest);
}
