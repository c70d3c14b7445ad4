// All that `register` runs at start-up. The build joins this file and its imports into one: see scripts/join-preload.mjs.
export { sampleThread } from './whole-run/thread';
