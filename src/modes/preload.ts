// All that `register` runs at start-up. The build joins this file and its imports into one: see scripts/join-modules.mjs.
export { sampleThread } from './whole-run/thread';
