/* eslint-disable @typescript-eslint/no-require-imports -- A plain run does not load it. */

/**
 * This is in `modes/` because the joined preload is, and a lazy path must work from both the source and the joined
 * file.
 */
export const loadContinuous = () => require('./continuous/thread') as typeof import('./continuous/thread');
