const ts = require('typescript');
const { audit } = require('./audit.cjs');
const { scripts } = require('./inputs.cjs');

for (const text of scripts().slice(5, 20)) {
  const { outputText } = ts.transpileModule(text, { compilerOptions: { target: ts.ScriptTarget.ES2016 } });
  audit(outputText.length);
}
