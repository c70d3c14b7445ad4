// Takes jobs for a fixed time, so only its tracked calls count its work. Each job writes a file and reads it back.
const { createHash } = require('node:crypto');
const { readFileSync, writeFileSync } = require('node:fs');
const { setImmediate: nextTurn } = require('node:timers/promises');
const { gunzipSync, gzipSync } = require('node:zlib');
const { track } = require('../../../dist/index.js');
const { audit } = require('./audit.cjs');
const { manualPages } = require('./inputs.cjs');

const pages = manualPages();

const archive = track('archive', async (page) => {
  writeFileSync('page.gz', gzipSync(page));
  await nextTurn();
  const words = new Set(gunzipSync(readFileSync('page.gz')).toString().toLowerCase().split(/\W+/));
  audit(
    createHash('sha256')
      .update([...words].sort().join())
      .digest('hex'),
  );
});

async function main() {
  for (let job = 0, end = Date.now() + 2000; Date.now() < end; job++)
    await archive(pages[job % pages.length]);
}

main();
