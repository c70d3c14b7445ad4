// eslint-disable-next-line @typescript-eslint/no-require-imports -- A namespace import would copy every export.
import timers = require('node:timers');

// Saved at load. The fake timers of Jest, Sinon and node:test replace these in `node:timers` too.
export const { clearTimeout, setTimeout } = timers;
