/* eslint-disable @typescript-eslint/no-require-imports -- A plain run does not load it. */

/** Here, as a path must hold from this folder once the preload is joined. */
export const loadContinuous = () => require('./continuous/thread') as typeof import('./continuous/thread');
