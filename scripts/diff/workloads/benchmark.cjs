// Saves its own profile, to the path that it is given.
const { parse } = require('@babel/parser');
const { sampleBenchmark } = require('../../../dist/index.js');
const { audit } = require('./audit.cjs');
const { scripts } = require('./inputs.cjs');

const text = scripts().find((script) => script.includes('function Reply'));

function iteration() {
  const { program } = parse(text);
  audit(program.end);
  return program;
}

sampleBenchmark(iteration, { precision: 0.035, clock: 'cpu' }).then((profile) =>
  profile.save(process.argv[2]),
);
