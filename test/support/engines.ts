import { nodeMajor, platformHasAddon } from './paths';

/** Those that can run here. v8-profiler-next is built only on Linux, and does not compile on Node 26. */
export const engines = [
  ...(platformHasAddon ? ['native'] : []),
  'inspector',
  ...(nodeMajor < 26 && process.platform === 'linux' ? ['v8-profiler-next'] : []),
];
