const { EOL } = require('node:os');
const { version } = require('typescript'); // FIX
process.stdout.write(version + EOL);
