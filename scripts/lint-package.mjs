// Checks the package's manifest and types: those of the tarball in PACKED_TARBALL, or else of what the checkout packs.
import { main, run } from './lib/project.mjs';

const tarball = process.env.PACKED_TARBALL;
const options = { shell: process.platform === 'win32' };

await main(() => {
  run('publint', ['run', tarball || '.', '--strict'], options);
  run('attw', [...(tarball ? [tarball] : ['--pack', '.']), '--profile', 'node16'], options);
});
