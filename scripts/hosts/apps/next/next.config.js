const { PHASE_PRODUCTION_BUILD } = require('next/constants');
const { checksum } = require('./checksum');
const { waitAtGate } = require('./gate');

// `next dev` asks the npm registry for its latest release, and has no setting against that.
globalThis.fetch = () => Promise.reject(new Error('this app uses no network'));

module.exports = (phase) => {
  if (phase === PHASE_PRODUCTION_BUILD) waitAtGate();
  return {
    generateBuildId: () => `build-${checksum('next')}`,
    // Listing the files of Next's own server would take half of the build.
    outputFileTracingExcludes: { '*': ['**/*'] },
    // The default depends on the machine.
    experimental: { cpus: 1 },
  };
};
