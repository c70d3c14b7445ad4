// Run by binding.gyp with the target's processor. Writes the addon's translation units and prints their paths.
import { addonUnits, writeUnit } from './native-sources.mjs';

for (const [name, sources] of Object.entries(addonUnits(process.argv[2]))) {
  console.log(writeUnit(`build/units/${name}.cc`, sources));
}
