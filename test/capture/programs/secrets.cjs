// Runs code under every kind of name. The two secrets come from variables, so this file's text holds neither.
const { writeFileSync } = require('node:fs');
const { resolve } = require('node:path');
const { pathToFileURL } = require('node:url');
const { Script } = require('node:vm');

const { IN_NAME, IN_TEXT } = process.env;
const busy = (name) =>
  `(function ${name}() { let x = 1; for (let i = 0; i < 1e7; i++) x = Math.sqrt(x + i); return x; })() // ${IN_TEXT}`;
const remote = (path) => `https://ann:${IN_NAME}@cdn.test/${path}?token=${IN_NAME}#${IN_NAME}`;
const mapComment = (url) => `\n//# source${'MappingURL'}=${url}`;
const mapOf = (source) =>
  JSON.stringify({
    version: 3,
    file: remote('out.js'),
    sources: [source, `data:text/javascript,${IN_TEXT}`],
    sourcesContent: [busy('original'), IN_TEXT],
    names: [`a ${IN_TEXT}`],
    x_notes: IN_TEXT,
    mappings: 'AAAA',
  });
// The fallback engines can name only scripts that are still alive when they save.
const alive = (globalThis.alive = []);

function run(code, filename) {
  alive.push(new Script(code, { filename }));
  alive.at(-1).runInThisContext();
}

async function main() {
  run(busy('first'), remote('rule.js'));
  run(busy('second'), remote('rule.js') + 2);
  run(busy('pathWithQuery'), `/virtual/page.js?token=${IN_NAME}`);
  run(`${busy('bySourceUrl')} €\n//# source${'URL'}=${remote('named.js')}`);
  run(busy('remoteMap') + mapComment(remote('a.map')), resolve('remote-map.js'));
  run(busy('hostMap') + mapComment(`//ann:${IN_NAME}@cdn.test/a.map`), resolve('host-map.js'));
  run(busy('inlineMap') + mapComment(`data:application/json;base64,${btoa(mapOf(remote('inline.ts')))}`));
  writeFileSync('linked.map', mapOf(`linked.ts?token=${IN_NAME}`));
  run(busy('linkedMap') + mapComment(`linked.map?token=${IN_NAME}`), resolve('linked.js'));
  alive.push(new Function(busy('byFunction')));
  alive.at(-1)();
  await import(`data:text/javascript,${encodeURIComponent(busy('inDataUrl'))}`);
  for (const name of ['oldVersion', 'newerVersion']) {
    writeFileSync('plugin.mjs', busy(name));
    await import(`${pathToFileURL('plugin.mjs')}?token=${IN_NAME}${name}`);
  }
  writeFileSync('what?#@.js', busy('oddPath'));
  require(resolve('what?#@.js'));

  const pattern = new RegExp(`(\\d+,)+${IN_TEXT}`);
  for (let round = 0; round < 20; round++) pattern.test('1,'.repeat(2000));
}

main();
