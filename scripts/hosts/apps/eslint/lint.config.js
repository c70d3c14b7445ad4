const { checksum } = require('./checksum');
const { waitAtGate } = require('./gate');

const reportChecksum = {
  create: (context) => ({
    Program(node) {
      waitAtGate();
      context.report({ node, message: `The checksum is ${checksum(context.sourceCode.text)}.` });
    },
  }),
};

module.exports = [
  {
    plugins: { own: { rules: { checksum: reportChecksum } } },
    rules: { 'own/checksum': 'warn', 'no-var': 'error', 'prefer-const': 'error', eqeqeq: 'error' },
  },
];
