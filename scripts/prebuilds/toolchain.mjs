// conda-forge's GCC for each processor, with the headers and libraries of the oldest glibc that Node runs on.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { root, run } from '../lib/project.mjs';

const GCC = '14.3.0';
const GLIBC = '2.28';

/** conda-forge's names for each processor. */
const NAMES = {
  x64: { platform: 'linux-64', triple: 'x86_64-conda-linux-gnu' },
  arm64: { platform: 'linux-aarch64', triple: 'aarch64-conda-linux-gnu' },
};

/** The folder that holds the compilers, which are installed on first use. Undefined if that needs a missing micromamba. */
export function toolchainFolder() {
  const folder = join(root, '.cache/toolchain', `gcc-${GCC}-glibc-${GLIBC}`);
  const marker = join(folder, 'is-whole');
  if (!fs.existsSync(marker)) {
    if (spawnSync('micromamba', ['--version']).status !== 0) return undefined;
    console.error('Getting the compilers from conda-forge');
    const packages = Object.values(NAMES).flatMap(({ platform }) => [
      `gxx_impl_${platform}=${GCC}`,
      `sysroot_${platform}=${GLIBC}`,
    ]);
    fs.rmSync(folder, { recursive: true, force: true });
    run('micromamba', ['create', '--yes', '--quiet', '-p', folder, '-c', 'conda-forge', ...packages]);
    fs.writeFileSync(marker, '');
  }
  return folder;
}

/** Where that folder keeps the tools for a processor. `gccFiles` holds GCC's own headers and libraries. */
export function toolsFor(folder, arch) {
  const { triple } = NAMES[arch];
  return {
    triple,
    compiler: join(folder, 'bin', `${triple}-g++`),
    readelf: join(folder, 'bin', `${triple}-readelf`),
    gccFiles: join(folder, 'lib/gcc', triple, GCC),
  };
}
