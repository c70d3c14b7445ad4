// Makes and runs many large scripts in the way that its first argument names, then a small one and a real file.
const { writeFileSync } = require('node:fs');
const { resolve } = require('node:path');
const { Script } = require('node:vm');

const [kind, count] = process.argv.slice(2);
const padding = 'x'.repeat(200_000);
const work = 'let x = 1; for (let i = 0; i < 1e6; i++) x = Math.sqrt(x + i); return x;';
const code = (n, name = 'generated') => `(function ${name}() { ${work} })(); // ${String(n).padStart(6)}`;
const inlineMap = (map) => `\n//# source${'MappingURL'}=data:application/json;base64,${btoa(JSON.stringify(map))}`;
const script = (text, filename) => {
  const compiled = new Script(text, { filename });
  return () => compiled.runInThisContext();
};

const makers = {
  function: (n) => new Function(code(n) + padding),
  same: () => script(code(0) + padding),
  falsePath: (n) => script(code(n) + padding, `/virtual/${n}.js`),
  realPath: (n) => script(code(n) + padding, __filename),
  lines: (n) => script(code(n) + '\n'.repeat(padding.length)),
  map: (n) =>
    script(code(n) + inlineMap({ version: 3, sources: [`/src/${n}.ts`], sourcesContent: [padding], mappings: 'AAAA' })),
  names: (n) => script(code(n, 'f'.repeat(1000)), n + padding.slice(0, n % 2 ? 1000 : 60_000)),
};

// The fallback engines can save only scripts that are still alive.
const alive = (globalThis.alive = []);
for (let n = 0; n < Number(count); n++) {
  alive.push(makers[kind](n));
  alive.at(-1)();
}

const longWork = work.replace('1e6', '1e7');
alive.push(script(`function small() { ${longWork} }\nsmall();`));
alive.at(-1)();
writeFileSync('late.js', `function late() { ${longWork} }\nlate(); // ${padding}`);
require(resolve('late.js'));
