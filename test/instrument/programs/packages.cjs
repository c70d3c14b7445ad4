// Uses real packages, and prints what they give.
const acorn = require('acorn');
const fastify = require('fastify');
const qs = require('qs');
const semver = require('semver');

async function main() {
  console.log(qs.parse('a[b]=1&c=2&c=3'), semver.satisfies('1.2.3', '^1.0.0'));
  console.log(JSON.stringify(acorn.parse('if (a) { b(); c(); }', { ecmaVersion: 2022 })));
  const { default: limit } = await import('p-limit');
  console.log(await limit(1)(() => 'limited'));
  const { glob } = await import('tinyglobby');
  console.log(await glob('packages.*', { cwd: __dirname }));
  const app = fastify().get('/', async () => ({ ok: true }));
  console.log((await app.inject('/')).body);
}

main();
