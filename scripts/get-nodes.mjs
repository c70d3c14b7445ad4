// Fetches the Nodes that the prebuilds, the tests and the stress run would each fetch on first use.
import { installedNode, officialNode, otherMajors } from './lib/nodes.mjs';
import { main } from './lib/project.mjs';

await main(() => {
  for (const major of otherMajors()) {
    installedNode(major);
    officialNode(major);
  }
});
