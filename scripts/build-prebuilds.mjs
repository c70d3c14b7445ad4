// Builds the addon for every supported Node major, or for those named: `npm run build:prebuilds -- 22 24`.
import { existsSync } from 'node:fs';
import { addonPath, compileAddon, removeStaleAddons } from './lib/addon.mjs';
import { hasNativeEngine } from './lib/native-targets.mjs';
import { ownHeaders } from './lib/node-gyp.mjs';
import { chosenMajors, installedNode, RELEASES } from './lib/nodes.mjs';
import { main } from './lib/project.mjs';

function prebuild(major) {
  if (existsSync(addonPath(RELEASES[major].abi))) {
    console.error(`The addon for Node ${major} is up to date`);
    return;
  }
  const isOwnMajor = process.versions.node.startsWith(`${major}.`);
  const headers = (isOwnMajor ? ownHeaders() : undefined) ?? installedNode(major);
  try {
    compileAddon(headers ?? RELEASES[major]);
  } catch (error) {
    if (headers) throw error;
    const advice =
      'If the headers could not be downloaded, put micromamba on PATH to get them from conda-forge';
    throw new Error(`${error.message}. ${advice}.`, { cause: error });
  }
}

await main(() => {
  const majors = chosenMajors(process.argv.slice(2));
  if (!hasNativeEngine) throw new Error(`there is no addon for ${process.platform}-${process.arch}`);
  removeStaleAddons();
  for (const major of majors) prebuild(major);
});
