// The package's install script. It never fails the install: without the addon, a fallback engine samples.
import { spawnSync } from 'node:child_process';
import { addonPath, compileAddon } from './lib/addon.mjs';
import { hasNativeEngine } from './lib/native-targets.mjs';

// In a process of its own, as a binary made for another system can crash the loader.
const addonLoads = () =>
  spawnSync(process.execPath, ['-e', 'require(process.argv[1])', addonPath(process.versions.modules)])
    .status === 0;

try {
  if (hasNativeEngine && !addonLoads()) compileAddon();
} catch (error) {
  console.error(
    `profiler: the addon was not built (${error.message}). A fallback engine will sample, approximately. ` +
      'For exact call sites, install a C++ compiler, make and Python, then run `npm rebuild profiler`.',
  );
}
