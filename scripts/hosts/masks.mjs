// A mask is `[names, pattern, replacement]`. It applies to the text of each observation whose name matches, such
// as `build stdout` or `file app/dist/main.js`. Mask only what differs between two plain runs.

/** Only that it is there is compared, and a file's mode. */
export const anyContent = (names) => [names, /[^]+/, ''];

export const anyLineOrder = (names) => [names, /[^]+/, (text) => text.split('\n').sort().join('\n')];

export const anyDuration = (names) => [names, /\b\d+(\.\d+)? ?(ms|s|min)\b/g, 'TIME'];
