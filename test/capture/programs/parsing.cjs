// Runs a real parser until V8 has optimized it, and then for a while. The argument is the least time in milliseconds.
const { readFileSync } = require('node:fs');
const { parse } = require('acorn');

const source = readFileSync(require.resolve('acorn'), 'utf8');
for (let runs = 0; runs < 12 || performance.now() < Number(process.argv[2] ?? 0); runs++) {
  parse(source, { ecmaVersion: 2022 });
}
console.log('parsed');
