import { spawnSync } from 'node:child_process';
import { join, resolve } from 'node:path';
import { headersIn } from './node-gyp.mjs';
import { pinnedInstall } from './pinned-install.mjs';
import { root, run } from './project.mjs';

/** The supported majors. The tests run on the official `version`, and a slice of them on the `oldest` admitted. */
export const RELEASES = {
  20: { version: '20.20.2', oldest: '20.19.0', abi: '115' },
  22: { version: '22.24.0', oldest: '22.0.0', abi: '127' },
  24: { version: '24.23.0', oldest: '24.0.0', abi: '137' },
  26: { version: '26.15.1', oldest: '26.0.0', abi: '147' },
};

const nodesFolder = () => resolve(root, process.env.NODES_DIR ?? '.cache/nodes');

/** The majors named on a command line, or all of them. */
export function chosenMajors(args) {
  const majors = Object.keys(RELEASES);
  const unknown = args.find((major) => !majors.includes(major));
  if (unknown) throw new Error(`${unknown} is not a supported Node major: choose from ${majors.join(', ')}`);
  return args.length > 0 ? args : majors;
}

/** The supported majors but the running one. */
export const otherMajors = () =>
  Object.keys(RELEASES).filter((major) => !process.versions.node.startsWith(`${major}.`));

/** A whole Node of this major with its headers: a kept one, else conda-forge's. Undefined without micromamba. */
export function installedNode(major) {
  const prefix = join(nodesFolder(), major);
  if (!headersIn(prefix)) {
    if (spawnSync('micromamba', ['--version']).status !== 0) return undefined;
    console.error(`Getting Node ${major} from conda-forge`);
    run('micromamba', ['create', '--yes', '--quiet', '-p', prefix, '-c', 'conda-forge', `nodejs=${major}`]);
  }
  return headersIn(prefix);
}

/**
 * The Node project's own build for Linux, with its headers, from the npm package that repacks it. Most users run
 * this build, and conda-forge's differs from it: it has other compiler flags, and links other libraries.
 */
export function officialNode(major, version = RELEASES[major].version) {
  const name = `node-linux-${process.arch}`;
  const prefix = join(pinnedInstall(nodesFolder(), { [name]: version }), name);
  return { ...headersIn(prefix), path: join(prefix, 'bin/node') };
}
