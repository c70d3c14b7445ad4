// Builds the addons that ship: for each supported processor, and for each Node major or those named.
// Usage: npm run build:prebuilds -- [--arch x64|arm64] [MAJOR...]
import { existsSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { addonPath, compileAddon, removeStaleAddons } from './lib/addon.mjs';
import { platforms } from './lib/native-targets.mjs';
import { chosenMajors, officialNode } from './lib/nodes.mjs';
import { main } from './lib/project.mjs';
import { buildForEveryServer } from './prebuilds/build.mjs';
import { toolchainFolder } from './prebuilds/toolchain.mjs';

const ARCHES = platforms.map((platform) => platform.split('-')[1]);

function buildForThisSystem(nodes) {
  for (const node of nodes) if (!existsSync(addonPath(node.abi))) compileAddon(node);
  console.error(
    `warning: these builds are only for ${process.arch}, and for a C library like this machine's and no older. ` +
      'To build for every Linux server, put micromamba on PATH.',
  );
}

await main(async () => {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { arch: { type: 'string' } },
  });
  const majors = chosenMajors(positionals);
  if (values.arch && !ARCHES.includes(values.arch))
    throw new Error(`${values.arch} is not a supported processor: choose from ${ARCHES.join(', ')}`);
  if (!platforms.includes(`${process.platform}-${process.arch}`))
    throw new Error(`the addon can be built only on ${platforms.join(' or ')}`);
  const folder = toolchainFolder();
  if (!folder && values.arch && values.arch !== process.arch)
    throw new Error(`building for ${values.arch} needs micromamba on PATH`);

  removeStaleAddons();
  // A Node's headers are the same for every processor.
  const nodes = majors.map((major) => officialNode(major));
  if (folder) await buildForEveryServer(folder, values.arch ? [values.arch] : ARCHES, nodes);
  else buildForThisSystem(nodes);
});
