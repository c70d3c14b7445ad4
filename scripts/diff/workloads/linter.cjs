const { configs } = require('@eslint/js');
const { Linter } = require('eslint');
const { audit } = require('./audit.cjs');
const { scripts } = require('./inputs.cjs');

const linter = new Linter();
for (const text of scripts().slice(5, 17)) {
  const messages = linter.verify(text, configs.recommended);
  audit(messages.length);
}
