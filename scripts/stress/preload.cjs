// `register` without its closing report, which would take longer than most scenarios.
require('../../dist/modes/preload.js').sampleThread(() => {});
