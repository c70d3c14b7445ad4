// A preload that says, at exit, the most memory that the process had resident.
const { writeSync } = require('node:fs');

process.on('exit', () => writeSync(2, `\npeak bytes: ${1024 * process.resourceUsage().maxRSS}\n`));
