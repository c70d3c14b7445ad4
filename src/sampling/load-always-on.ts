/* eslint-disable @typescript-eslint/no-require-imports -- A plain run does not load it. */

/** Here, as a path must hold from this folder once the preload is joined. */
export const loadAlwaysOn = () => require('./always-on/thread') as typeof import('./always-on/thread');
