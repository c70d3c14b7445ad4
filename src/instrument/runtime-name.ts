/** The global through which rewritten code reaches us. A module may shadow any usual name, even `globalThis`. */
export const RUNTIME = '__profilerTrack';

/** Comments around each piece of inserted text, by which it can be taken out again. */
export const MARKS = { opening: '/*<track*/', closing: '/*track>*/' };
