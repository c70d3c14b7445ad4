// Builds the addon for the running Node, unless it is up to date.
import { existsSync } from 'node:fs';

import { addonPath, compileAddon, removeStaleAddons } from './lib/addon.mjs';
import { hasNativeEngine } from './lib/native-targets.mjs';
import { main } from './lib/project.mjs';

await main(() => {
  if (!hasNativeEngine) {
    console.error(
      `There is no addon for Node ${process.versions.node} on ${process.platform}-${process.arch}; a fallback engine will sample.`,
    );
    return;
  }
  removeStaleAddons();
  if (!existsSync(addonPath(process.versions.modules))) compileAddon();
});
