const { format } = require('prettier');
const { audit } = require('./audit.cjs');
const { manualPages } = require('./inputs.cjs');

async function main() {
  for (const page of manualPages().slice(0, 8)) {
    const formatted = await format(page, { parser: 'markdown', embeddedLanguageFormatting: 'off' });
    audit(formatted.length);
  }
}

main();
