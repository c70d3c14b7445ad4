// Fetches the Nodes and the compilers that the prebuilds, the tests and the stress run would each fetch on first use.
import { installedNode, officialNode, otherMajors, RELEASES } from './lib/nodes.mjs';
import { main } from './lib/project.mjs';
import { toolchainFolder } from './prebuilds/toolchain.mjs';

await main(() => {
  toolchainFolder();
  for (const [major, { version, oldest }] of Object.entries(RELEASES)) {
    for (const release of [version, oldest]) officialNode(major, release);
  }
  for (const major of otherMajors()) installedNode(major);
});
