import { nodeMajor, platformHasAddon } from './paths';

/** Those that can run here. v8-profiler-next does not compile on Node 26. */
export const engines = [
  ...(platformHasAddon ? ['native'] : []),
  'inspector',
  ...(nodeMajor < 26 ? ['v8-profiler-next'] : []),
];
