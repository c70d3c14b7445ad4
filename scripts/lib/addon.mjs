// Builds the addon. Every build lands in prebuilds/, named by its processor and by the ABI of its Node major.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { runNodeGyp } from './node-gyp.mjs';
import { root } from './project.mjs';

const PREBUILDS = join(root, 'prebuilds');
const BUILDS = join(root, '.cache/addon');

export const addonPath = (abi, arch = process.arch) =>
  join(PREBUILDS, `${process.platform}-${arch}`, `profiler.abi${abi}.node`);

/** Every file in prebuilds/. */
export const builtAddons = () =>
  (fs.existsSync(PREBUILDS) ? fs.readdirSync(PREBUILDS, { recursive: true }).sort() : [])
    .map((name) => join(PREBUILDS, name))
    .filter((path) => fs.statSync(path).isFile());

export function sourcesDigest() {
  const hash = createHash('sha256');
  const files = fs.readdirSync(join(root, 'native'), { recursive: true }).map((name) => join('native', name));
  for (const file of ['binding.gyp', 'scripts/lib/native-sources.mjs', ...files.sort()]) {
    if (fs.statSync(join(root, file)).isFile()) hash.update(file).update(fs.readFileSync(join(root, file)));
  }
  return hash.digest('hex');
}

const stampPath = (addon) => `${addon.replace(PREBUILDS, () => join(BUILDS, 'stamps'))}.json`;

/** The digest of the `sources` that a file in prebuilds/ was built from, and its `recipe` if it is fit to ship. */
export function builtFrom(addon) {
  const isKnown = fs.existsSync(addon) && fs.existsSync(stampPath(addon));
  return isKnown ? JSON.parse(fs.readFileSync(stampPath(addon), 'utf8')) : {};
}

/** Deletes each binary that was built from other sources than today's. */
export function removeStaleAddons() {
  const sources = sourcesDigest();
  for (const addon of builtAddons()) {
    if (builtFrom(addon).sources !== sources) fs.rmSync(addon);
  }
}

function prepareBuildFolder(folder) {
  fs.mkdirSync(folder, { recursive: true });
  fs.copyFileSync(join(root, 'binding.gyp'), join(folder, 'binding.gyp'));
  for (const name of ['native', 'scripts', 'src']) {
    fs.rmSync(join(folder, name), { force: true });
    fs.symlinkSync(`../../../${name}`, join(folder, name));
  }
}

/** Puts a new build in prebuilds/, and notes what it was built from. */
export function placeAddon(built, target, stamp) {
  for (const path of [target, stampPath(target)]) fs.mkdirSync(dirname(path), { recursive: true });
  // Renamed into place, since writing over a loaded library would crash the processes that use it.
  fs.copyFileSync(built, `${target}.new`);
  fs.renameSync(`${target}.new`, target);
  fs.writeFileSync(stampPath(target), JSON.stringify(stamp));
}

/**
 * Compiles the addon with this machine's compiler, reusing the object files of its last build. `node` has the
 * `version`, the `abi` and the `prefix` of the headers to build for. The default is the running Node.
 */
export function compileAddon(node) {
  const { version, abi } = node ?? { version: process.versions.node, abi: process.versions.modules };
  const sources = sourcesDigest();
  const folder = join(BUILDS, abi);
  prepareBuildFolder(folder);
  console.error(`Building the addon for Node ${version}`);
  runNodeGyp(['configure', 'build'], folder, node);
  placeAddon(join(folder, 'build/Release/profiler.node'), addonPath(abi), { sources });
}
